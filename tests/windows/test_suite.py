"""The built-in patterns, and the commands that read their results."""

import json
import lzma
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from on_windows import (
    CACHEDUEL,
    CACHES,
    ON_LINUX,
    ROOT,
    UNDER_WINE,
    WINE,
    beside_linux,
    call,
    entries,
    files_in,
    in_windows,
    read,
    results_of,
)

TINY = ("particles", "--n", "300", "--variant", "bitset")


def test_doctor_pins_a_core_and_says_that_there_are_no_counters():
    machine = json.loads(call("doctor", "--json").stdout)["machine"]
    assert machine["kernel"].startswith("Windows 10.")
    assert machine["kernel"].endswith("(Wine)") == UNDER_WINE
    assert machine["pinned_cpu"] is not None
    assert machine["caches"][0]["line_bytes"] == 64
    assert "cacheduel reads no counters on Windows" in call("doctor").stdout


@beside_linux
def test_every_build_of_every_variant_gives_the_answers_of_linux():
    windows = call(program=(*WINE, os.environ["WINDOWS_BARE_CHECK"]))
    linux = call(program=(Path(ON_LINUX[0]).with_name("bare-check"),))
    assert windows.stdout.splitlines() == linux.stdout.splitlines()
    assert windows.stderr.count(" ok") > 200


def test_check_verifies_each_build_with_threads():
    said = call("check", "history", "squads", "--n", "65").stdout
    assert "ring_seqlock (portable)" in said
    assert "archetype_parallel (portable)" in said
    assert "failed" not in said


def test_bench_times_probes_and_analyses_into_a_file_with_an_awkward_name():
    name = "naïve runs\\größe 1.json"
    done = call(
        "bench",
        *TINY,
        "--variant",
        "flag_skip",
        "-o",
        name,
        env={**os.environ, "CACHEDUEL_PYTHON": "absent"},
    )
    assert "× faster" in done.stdout
    assert "\r" not in done.stdout
    assert f'cacheduel report "{name}" -o "naïve runs\\größe 1-report"' in done.stdout
    results = read("naïve runs/größe 1.json")
    bitset = entries(results)["bitset"]
    assert results["duels"][0]["clock"] == "wall"
    assert bitset["samples"][0]["cpu_ns"] == []
    assert bitset["counters"]["cycles"] is None
    assert bitset["cache"]["instructions_per_frame"] > 300
    assert results["probe"]
    assert files_in("naïve runs") == ["größe 1.json"]
    assert "bitset" in call("export", "--format", "csv", "naïve runs\\*.json").stdout
    assert json.loads(call("export", "--format", "gbench", name).stdout)["benchmarks"]
    assert "Timed in both: 2" in call("compare", name, in_windows("naïve runs/größe 1.json")).stdout
    if ON_LINUX[0]:
        call("report", "naïve runs/größe 1.json", "-o", "report", program=ON_LINUX)
        assert "(Wine)" in Path("report/index.html").read_text()


def test_a_packed_file_is_written_whole_and_the_earlier_one_is_kept():
    for _ in range(2):
        call("run", *TINY, "-o", "run.json.xz")
    assert json.loads(lzma.decompress(Path("run.json.xz").read_bytes()))["complete"]
    assert files_in() == ["run.json.xz", "run.json.xz.1.bak"]
    assert "bitset" in call("summary", "run.json.xz").stdout
    assert json.loads(call("run", *TINY, "-o", "-").stdout)["complete"]
    call("run", *TINY, "-o", "NUL")
    assert len(files_in()) == 2


def test_threads_get_a_core_each():
    duel = results_of("run", "squads", "--n", "500", "--set", "threads=2", "--variant", "objects")
    assert len(set(duel["duels"][0]["cpus"])) == 2


@beside_linux
def test_misses_and_lines_are_those_of_linux():
    question = ("analyze", "hotcold", "--n", "20k", *CACHES)
    windows, linux = (entries(results_of(*question, program=it)) for it in (CACHEDUEL, ON_LINUX))
    assert windows.keys() == linux.keys()
    for label, entry in windows.items():
        own, other = entry["cache"], linux[label]["cache"]
        misses = [[level["misses_per_item"] for level in it["levels"]] for it in (own, other)]
        assert misses[0] == pytest.approx(misses[1], rel=0.03, abs=0.002)
    assert windows["fat"]["cache"]["lines"][0]["line"] == linux["fat"]["cache"]["lines"][0]["line"]


@beside_linux
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_trace_as_windows_saves_it_replays_as_on_linux(encoding):
    rows = (ROOT / "examples/skirmish.csv").read_text().splitlines()
    Path("schlacht ö.csv").write_text("\r\n".join(rows) + "\r\n", encoding=encoding)
    question = ("replay", "collision", "--trace", "schlacht ö.csv", "--set", "radius=3")
    assert call(*question).stdout == call(*question, program=ON_LINUX).stdout


def wait_for_a_duel(path):
    deadline = time.monotonic() + 120
    while not (Path(path).exists() and json.loads(Path(path).read_bytes())["duels"]):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(not UNDER_WINE, reason="Ctrl-C would reach the test too")
def test_ctrl_c_keeps_the_duels_so_far_and_resume_does_the_rest():
    sizes = ("particles", "--variant", "bitset", "--n", "100", "--n", "200", "--n", "300")
    with subprocess.Popen([*CACHEDUEL, "run", *sizes, "-o", "a b.json"], stderr=-1) as running:
        wait_for_a_duel("a b.json")
        running.send_signal(signal.SIGINT)
        assert b'cacheduel run --resume -o "a b.json"' in running.stderr.read()
    assert running.returncode == 130
    assert not read("a b.json")["complete"]
    call("run", "--resume", "-o", "a b.json")
    assert len(read("a b.json")["duels"]) == 3


def test_race_compares_what_commands_of_cmd_print():
    shutil.copy(ROOT / "LICENSE", "my text.txt")
    commands = ('type "my text.txt"', 'type ".\\my text.txt"', "echo other", "exit 3")
    raced = list(entries(results_of("race", "--time", "1s", *commands, status=1)).values())
    assert [it["status"] for it in raced] == ["ok", "ok", "failed", "failed"]
    assert "status 3" in raced[3]["reason"]
    commands = ("C:\\windows\\system32\\hostname.exe", "hostname")
    assert list(entries(results_of("race", "--time", "1s", *commands))) == [
        "hostname.exe",
        "hostname",
    ]
    assert "needs Linux" in call("try", "cmd", status=2).stderr
