"""A duel that other work spoiled says so in a field, and nothing is concluded from its times."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from driver import call, race, write
from invented import duel, results

CPUS = sorted(os.sched_getaffinity(0))
# How release 1.0.0 said it, which had no field for it.
OLD_WARNING = (
    "noise: a core was shared, so a thread took 2.01 times as long as its CPU time, and no entry "
    "is shown to be slower; stop other work"
)


@pytest.fixture(params=[{"spoiled": True}, {"warnings": [OLD_WARNING]}], ids=["field", "1.0.0"])
def spoiled(request):
    def make(times, **params):
        made = duel(times, **params)
        for entry in made["entries"]:
            entry["contender"] = entry["status"] == "ok"
        return {**made, "clock": "wall", "winner": None, "contenders": [*times], **request.param}

    return make


def export(made, form, *options):
    return call("export", write(made), "--format", form, *options)


def gate(old, new, status):
    files = write(old, "old.json"), write(new, "new.json")
    return call("compare", *files, "--fail-on-regression", "10", status=status)


@pytest.mark.skipif(len(CPUS) < 2, reason="one CPU")
def test_busy_neighbours_spoil_a_duel_with_threads():
    spin = "import os, sys\nos.sched_setaffinity(0, {int(sys.argv[1])})\nwhile True: pass"
    neighbours = [subprocess.Popen([sys.executable, "-c", spin, str(cpu)]) for cpu in CPUS[:2] * 2]
    try:
        selectors = ("--n", "300", "--set", "threads=2", "--variant", "objects,archetype_parallel")
        done, found = race("squads", *selectors, under=("taskset", "-c", f"{CPUS[0]},{CPUS[1]}"))
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.wait()
    assert found["duels"][0]["spoiled"] is True
    assert found["duels"][0]["winner"] is None
    assert found["duels"][0]["outcome"] == "spoiled"
    assert "No verdict" in done.stdout


def test_a_sweep_takes_no_lead_from_it(spoiled):
    sweep = results(duel({"a": 2, "b": 1}, threads=1), spoiled({"a": 1, "b": 4}, threads=2))
    text = export(sweep, "markdown").stdout
    assert "- b wins at threads=1.\n- No verdict at threads=2: other work on the" in text
    assert "beats" not in text


def test_a_sound_repeat_takes_its_place(spoiled):
    first = duel({"a": 2, "b": 1}, threads=1)
    repeats = [spoiled({"a": 4, "b": 1}, threads=2), duel({"a": 1, "b": 2}, threads=2)]
    for order in (repeats, repeats[::-1]):
        assert "- a wins at threads=2." in export(results(first, *order), "markdown").stdout


def test_a_budget_takes_no_time_from_it(spoiled):
    sizes = results(duel({"a": 500, "b": 600}, n=10), spoiled({"a": 9000, "b": 9000}, n=20))
    assert "| a | at least 10 |" in export(sizes, "markdown", "--budget", "1us").stdout
    alone = results(sizes["duels"][1])
    assert "| a | spoiled | spoiled |" in export(alone, "markdown", "--budget", "1us").stdout


def test_the_gate_does_not_fail_on_it_and_says_what_it_left_out(spoiled):
    times, slower = {"a": 1000, "b": 2000}, {"a": 3950, "b": 2000}
    old = results(duel(times, threads=1), duel(times, threads=2))
    new = results(duel(times, threads=1), spoiled(slower, threads=2))
    done = gate(old, new, 0)
    assert "not compared: other work on the machine spoiled the times in NEW" in done.stdout
    assert "Timed in both: 2. Slower: 0." in done.stdout
    assert "1 spoiled duel was not compared" in done.stderr
    assert "Faster: 0." in gate(new, old, 0).stdout


def test_the_gate_does_not_pass_on_it_alone_nor_overlook_a_failure_in_it(spoiled):
    old = results(duel({"a": 1000, "b": 2000}))
    assert "spoiled" in gate(old, results(spoiled({"a": 1000, "b": 2000})), 2).stderr
    broken = spoiled({"a": 1000, "b": None})
    broken["entries"][1].update(status="failed", reason="wrong answer")
    assert "a regression" in gate(old, results(broken), 1).stdout


def test_exports_mark_it_or_leave_it_out(spoiled):
    made = results(duel({"a": 1}, threads=1), spoiled({"a": 1}, threads=2))
    rows = csv.DictReader(io.StringIO(export(made, "csv").stdout))
    assert [row["spoiled"] for row in rows] == ["false", "true"]
    done = export(made, "gbench")
    assert {row["run_name"][-9:] for row in json.loads(done.stdout)["benchmarks"]} == {"threads:1"}
    assert "spoiled" in done.stderr


def test_the_report_shows_no_flip_and_marks_its_charts(spoiled):
    here = write(results(duel({"a": 1, "b": 2})), "here")
    there = write(results(spoiled({"a": 2, "b": 1}), cpu="Model B"), "there")
    call("report", here, there, "-o", "out")
    page = Path("out/index.html").read_text()
    assert "Verdicts that flip: 0." in page
    assert ">spoiled</a><br>" in page
    assert "spoiled the times" in Path("out/charts/collision-uniform-speedup-2.svg").read_text()
    assert "spoiled" not in Path("out/charts/collision-uniform-speedup.svg").read_text()


def test_a_map_of_winners_marks_only_its_cell(spoiled):
    times = {"a": 2, "b": 1}
    sound = [duel(times, n=n, threads=threads) for n, threads in ((10, 1), (20, 1), (20, 2))]
    call("report", write(results(spoiled(times, n=10, threads=2), *sound)), "-o", "out")
    chart = Path("out/charts/collision-uniform-winners-threads.svg").read_text()
    assert chart.count("spoiled") == chart.count(">spoiled<") == 1
