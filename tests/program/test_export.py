"""`export`, on the kept sample of each format version."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from driver import SAMPLE, call, read, write
from invented import duel, results, samples

COMPARE = Path("/usr/share/benchmark/compare.py")


def export(path, form):
    return call("export", path, "--format", form).stdout


def test_csv_has_every_entry_and_leaves_unknowns_empty():
    rows = list(csv.DictReader(io.StringIO(export(SAMPLE, "csv"))))
    expected = [(d, e) for d in read(SAMPLE)["duels"] for e in d["entries"]]
    for row, (played, entry) in zip(rows, expected, strict=True):
        assert (row["variant"], int(row["n"])) == (entry["variant"], played["params"]["n"])
        assert row["reason"] == (entry["reason"] or "")
        assert (float(row["ns_per_item"]) if row["ns_per_item"] else None) == entry["ns_per_item"]
        assert row["cycles"] == ""


def test_markdown_has_a_table_for_each_duel():
    lines = export(SAMPLE, "markdown").splitlines()
    assert sum(line.startswith("## ") for line in lines) == len(read(SAMPLE)["duels"])
    assert len({line.count("|") for line in lines if line.startswith("|")}) == 1
    assert any(line.startswith("grid_simd wins, ") for line in lines)


@pytest.mark.parametrize("name", ["=1+1", "@x", "-2", "+a|<b>"])
def test_names_stay_text(name):
    edited = read(SAMPLE)
    edited["duels"][0]["entries"][0].update(variant=name, label=name)
    assert next(csv.DictReader(io.StringIO(export(write(edited), "csv"))))["variant"] == "'" + name
    assert name.replace("|<b>", r"\|&lt;b\>") in export("edited.json", "markdown")


@pytest.mark.skipif(not COMPARE.exists(), reason="no compare.py")
def test_google_benchmarks_compare_reads_gbench():
    edited = read(SAMPLE)
    Path("old.json").write_text(export(SAMPLE, "gbench"))
    for process in edited["duels"][0]["entries"][0]["samples"]:
        for clock in ("cpu_ns", "wall_ns"):
            process[clock] = [3 * ns for ns in process[clock]]
    Path("new.json").write_text(export(write(edited), "gbench"))

    command = [sys.executable, COMPARE, "-d", "diff.json", "benchmarks", "old.json", "new.json"]
    subprocess.run(command, check=True, capture_output=True)
    rows = json.loads(Path("diff.json").read_text())
    slowed, same, *_ = (row for row in rows if row["run_type"] == "iteration")
    assert slowed["name"].startswith("collision/uniform/naive/n:")
    assert [change["cpu"] for change in slowed["measurements"][:3]] == pytest.approx([2] * 3, 1e-4)
    assert slowed["utest"]["cpu_pvalue"] < 0.01 < same["utest"]["cpu_pvalue"]


@pytest.mark.skipif(not COMPARE.exists(), reason="no compare.py")
def test_equal_times_compare_as_equal_however_many_processes_gave_them():
    for name, more in (("old.json", 0), ("new.json", 1)):
        made = duel({"fast": 1000, "slow": 90000})
        made["entries"][more]["samples"] = 3 * samples(made["entries"][more]["ns_per_frame"])
        Path(name).write_text(export(write(results(made)), "gbench"))
    files = ["benchmarks", "old.json", "new.json"]
    subprocess.run(
        [sys.executable, COMPARE, "-d", "diff.json", *files], check=True, capture_output=True
    )
    overall = json.loads(Path("diff.json").read_text())[-1]
    assert overall["name"] == "OVERALL_GEOMEAN"
    assert overall["measurements"][0]["cpu"] == pytest.approx(0, abs=1e-4)

    aggregates = subprocess.check_output([sys.executable, COMPARE, "-a", *files], text=True)
    assert aggregates.count("_mean") == aggregates.count("_median") == 2
    rows = json.loads(Path("old.json").read_text())["benchmarks"]
    means = [row["cpu_time"] for row in rows if row.get("aggregate_name") == "mean"]
    assert means == pytest.approx([1000, 90000], rel=1e-3)
