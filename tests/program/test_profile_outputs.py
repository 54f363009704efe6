"""What the other commands make of a profile."""

import csv
import io
import random
import re
import shutil
from pathlib import Path

import pytest
from driver import DATA, SAMPLE, call, read, write
from profiling import ANY_COMPILER, CACHES, built, compile_with, profile


def test_summary_prints_it_again():
    _, said = profile(built("walks.c"), "watched", 2)
    again = call("summary", "p.json").stdout
    assert "1. Unit: " in again
    assert again in said


def starter_named_in(said):
    return re.search(r"cacheduel layout (\S+) --n", said)[1]


def test_a_starter_is_never_overwritten_and_a_stale_one_is_never_advised():
    Path("out").mkdir()
    Path("out/unit_layout.c").write_text("mine")
    for _ in range(2):
        _, said = profile(built("walks.c"), "watched", 2, output="out/p.json")
        assert starter_named_in(said) == "out/unit_layout_2.c"
    assert Path("out/unit_layout.c").read_text() == "mine"
    assert "health" in Path("out/unit_layout_2.c").read_text()


def test_a_starter_stays_out_of_the_games_build():
    said = call("profile", *CACHES, built("walks.c"), "watched", 2).stderr
    assert starter_named_in(said) == "results/local/unit_layout.c"
    assert [it.name for it in Path().iterdir()] == ["results"]
    Path("main.c").write_text("int found, turn; int main(void) { return found + turn; }")
    compile_with(ANY_COMPILER, "-Wall", "-Wpedantic", "-Werror", "main.c", starter_named_in(said))


def test_compare_gates_on_the_program_and_its_zones():
    def gate(old, new, *flags, status):
        return call("compare", old, new, "--fail-on-misses", 5, *flags, status=status)

    for walk in ("rows", "columns", "zones"):
        profile(built("walks.c"), walk, 2, output=walk)
    assert "are the same" in gate("rows", "rows", status=0).stdout
    assert "(-94%)" in gate("columns", "rows", status=0).stdout
    said = gate("rows", "columns", status=1).stdout
    assert re.search(r"the whole program: L1 misses .*\(\+1500%\)  REGRESSION", said)
    assert "function add_up: L1 misses" in said
    gate("zones", "rows", status=0)
    assert "zone outer: only in OLD" in gate("zones", "rows", "--fail-on-vanished", status=1).stdout

    grown = read("zones")
    grown["profile"]["zones"][-2]["misses"][0] *= 1.2
    assert "zone " in gate("zones", write(grown), status=1).stdout
    profile(built("walks.c"), "crash", 9, output="crash", status=139)
    assert "SIGSEGV (Segmentation fault).  REGRESSION" in gate("rows", "crash", status=1).stdout
    profile(built("walks.c"), "rows", 2, options=("--caches", "L1=16K"), output="small")
    assert "different caches" in gate("rows", "small", status=2).stderr
    gate("rows", SAMPLE, status=2)


def test_compare_notices_sharing_among_many_other_misses():
    profile(built("walks.c"), "zones", 2)
    shared = read("p.json")
    shared["profile"]["zones"][0]["coherence_misses"] = 100
    said = call("compare", "p.json", write(shared), "--fail-on-misses", 5, status=1).stdout
    assert "misses from sharing between threads went from 0 to 100  REGRESSION" in said
    assert "a profile of walks" in said
    assert "from 100 to 0" in call("compare", "edited.json", "p.json", "--fail-on-misses", 5).stdout
    done = call("compare", "p.json", "p.json", "--fail-on-regression", 5, status=2)
    assert "use --fail-on-misses" in done.stderr


def test_exports():
    found, _ = profile(built("walks.c"), "zones", 2)
    rows = list(csv.DictReader(io.StringIO(call("export", "p.json", "--format", "csv").stdout)))
    for by in ("function", "zone", "line", "allocation"):
        misses = sum(float(it["simulated_L1_misses"]) for it in rows if it["by"] == by)
        assert misses == pytest.approx(found["levels"][0]["misses"])
    assert {"'=inner <b>", "Unit.health"} <= {it["name"] for it in rows}
    assert "| =inner &lt;b\\> |" in call("export", "p.json", "--format", "markdown").stdout
    assert "is for timings" in call("export", "p.json", "--format", "gbench", status=2).stderr
    assert "is for a profile" in call("export", SAMPLE, "--format", "callgrind", status=2).stderr


@pytest.mark.skipif(not shutil.which("callgrind_annotate"), reason="no callgrind_annotate")
def test_callgrinds_own_reader_takes_the_export():
    profile(built("walks.c"), "columns", 2)
    Path("callgrind.out").write_text(call("export", "p.json", "--format", "callgrind").stdout)
    done = call("--show=L1miss", "--auto=no", "callgrind.out", program="callgrind_annotate")
    assert re.search(r"524,2\d\d .*walks.c:add_up", done.stdout)
    assert not done.stderr


def test_the_report_shows_findings_structs_threads_and_source():
    profile(built("walks.c"), "zones", 9)
    profile(built("threads.c"), "false", output="threads.json", options=CACHES)
    call("report", "p.json", "threads.json", SAMPLE, "-o", "out", "--source", DATA)
    page = Path("out/index.html").read_text()
    for part in ("Unit: 4 of 128 bytes", "units[i].health += 1;", "=inner &lt;b&gt;", "stats.hits"):
        assert part in page
    assert "Which data layout is fastest" in page
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r' id="([^"]+)"', page))


def damage(value, draw):
    if draw.random() < 0.04:
        return draw.choice((None, -1, 0, 1e300, 2**62, "", "\x1b[31m<i>", [], {}, [None]))
    if isinstance(value, dict):
        return {key: damage(item, draw) for key, item in value.items()}
    return [damage(it, draw) for it in value] if isinstance(value, list) else value


def test_a_damaged_profile_crashes_nothing():
    profile(built("containers.cpp"))
    profile(built("threads.c"), "false", output="threads.json")
    for seed in range(24):
        results = read("threads.json" if seed % 2 else "p.json")
        draw = random.Random(seed)
        results["profile"] = {key: damage(it, draw) for key, it in results["profile"].items()}
        write(results)
        said = call("summary", "edited.json").stdout
        said += call("compare", "edited.json", "edited.json").stdout
        for form in ("markdown", "callgrind"):
            said += call("export", "edited.json", "--format", form).stdout
        assert "\x1b" not in said
        call("export", "edited.json", "--format", "csv")
        if seed < 2:
            call("report", "edited.json", "-o", "out")
