"""`export`, on the kept sample of each format version."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from driver import SAMPLE, call, read, write

COMPARE = Path("/usr/share/benchmark/compare.py")


def export(path, form):
    return call("export", path, "--format", form).stdout


def test_csv_has_every_entry_and_leaves_unknowns_empty():
    rows = list(csv.DictReader(io.StringIO(export(SAMPLE, "csv"))))
    expected = [(d, e) for d in read(SAMPLE)["duels"] for e in d["entries"]]
    for row, (duel, entry) in zip(rows, expected, strict=True):
        assert (row["variant"], int(row["n"])) == (entry["variant"], duel["params"]["n"])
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
    results = read(SAMPLE)
    results["duels"][0]["entries"][0].update(variant=name, label=name)
    assert next(csv.DictReader(io.StringIO(export(write(results), "csv"))))["variant"] == "'" + name
    assert name.replace("|<b>", r"\|&lt;b\>") in export("edited.json", "markdown")


@pytest.mark.skipif(not COMPARE.exists(), reason="no compare.py")
def test_google_benchmarks_compare_reads_gbench():
    results = read(SAMPLE)
    Path("old.json").write_text(export(SAMPLE, "gbench"))
    for process in results["duels"][0]["entries"][0]["samples"]:
        for clock in ("cpu_ns", "wall_ns"):
            process[clock] = [3 * ns for ns in process[clock]]
    Path("new.json").write_text(export(write(results), "gbench"))

    command = [sys.executable, COMPARE, "-d", "diff.json", "benchmarks", "old.json", "new.json"]
    subprocess.run(command, check=True, capture_output=True)
    slowed, same, *_ = json.loads(Path("diff.json").read_text())
    assert slowed["name"].startswith("collision/uniform/naive/n:")
    assert [change["cpu"] for change in slowed["measurements"][:3]] == pytest.approx([2] * 3, 1e-4)
    assert slowed["utest"]["have_optimal_repetitions"]
    assert slowed["utest"]["cpu_pvalue"] < 0.01 < same["utest"]["cpu_pvalue"]
