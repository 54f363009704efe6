"""How a results file is written: duel by duel, and with all that it held."""

import re
import sys
from pathlib import Path

import pytest
from driver import DATA, TINY, call, race, read, write

# Their keys are names of parameters and counts, not fields.
MAPS = ("params", "choices", "work", "fixed", "parameters", "causes")
# Prints the kernel's counts for this process, which include those of the children that it reaped.
COUNTING = (
    "import subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(open('/proc/self/io').read())"
)


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="this kernel does not count writes")
def test_the_bytes_written_grow_with_the_duels_and_not_with_their_square():
    sizes = ",".join(map(str, range(10, 40)))
    selectors = ("particles", "--n", sizes, "--variant", "bitset")
    done, results = race(*selectors, under=(sys.executable, "-c", COUNTING))
    assert len(results["duels"]) == 30
    written = int(re.search(r"wchar: (\d+)", done.stdout)[1])
    # Two copies while it runs, and the whole once more at the end. Rewriting would take 15.
    assert 1 <= written / Path("results.json").stat().st_size < 5
    assert [path.name for path in Path().iterdir()] == ["results.json"]


def with_later_fields(value, key=""):
    if isinstance(value, list):
        return [with_later_fields(item) for item in value]
    if not isinstance(value, dict) or key in MAPS:
        return value
    later = {"unmeasured": "a reason", "counter_events": "an event", "curve": [1]}.get(key, 1.5)
    return {name: with_later_fields(item, name) for name, item in value.items()} | {"later": later}


def test_fields_of_a_later_release_survive_in_every_record():
    call("new", "particles", "mine")
    caches = ("--caches", "L1=32K,L2=256K")
    race(*TINY, *caches, "--add", "mine.c")
    call("probe", "--into", "results.json")
    call("analyze", "--into", "results.json", "--add", "mine.c")
    later = with_later_fields(read("results.json"))
    later["duels"][0]["later"] = {"nested": [1, 2.5, None, "é\n"], "large": 2**60}
    call("run", "--resume", "--add", "mine.c", "-o", write(later))
    assert read("edited.json") == later


def test_a_kind_of_reason_of_a_later_release_survives():
    results = race(*TINY)[1]
    results["duels"][0]["entries"][0]["reason_kind"] = "later"
    call("run", "--resume", "-o", write(results))
    assert '"reason_kind":"later"' in Path("edited.json").read_text()


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def test_the_duels_of_a_released_file_are_written_back_as_they_were():
    released = read(DATA / "v1" / "generated.json")["duels"]
    results = race(*TINY)[1]
    call("analyze", "--into", write({**results, "duels": results["duels"] + released}))
    rewritten = read("edited.json")["duels"][1:]
    for duel in rewritten:
        assert (duel.pop("spoiled"), duel.pop("repeats_input")) == (False, False)
        assert duel.pop("analyzed_for_summary") is False
        assert duel["about"].pop("parameters") == {}
        assert duel["about"].pop("changed") == []
        assert (duel.pop("outcome") == "win") == (duel["winner"] is not None)
        for entry in duel["entries"]:
            del entry["reason_kind"], entry["causes"]
            assert (entry.pop("unverified"), entry.pop("phase_ns")) == (False, {})
    assert without_nulls(rewritten) == without_nulls(released)
