"""`probe`, and how timings, analyses and probes come together."""

import csv
import shutil
from pathlib import Path

import pytest
from driver import SAMPLE, call, entries, read, write
from markup import by_class, report, text_of

SELECTORS = ("hotcold", "--n", "20k", "--variant", "fat,split_parallel,fat")
CACHES = ("--caches", "L1=32K/8,L2=512K/8,L3=8M/16")


@pytest.fixture(scope="module")
def _made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    call("run", *SELECTORS, *CACHES, "-o", folder / "run.json")
    call("analyze", *SELECTORS, *CACHES, "-o", folder / "analysis.json")
    shutil.copy(folder / "run.json", folder / "all.json")
    call("probe", "--into", folder / "all.json")
    call("analyze", "--into", folder / "all.json")
    return folder


@pytest.fixture(autouse=True)
def _files(_in_scratch_folder, _made):
    shutil.copytree(_made, ".", dirs_exist_ok=True)


def test_the_probe_spans_every_level():
    points = read("all.json")["probe"]["points"]
    assert list(dict.fromkeys(point["level"] for point in points)) == ["L1", "L2", "L3", "memory"]
    assert points[-1]["bytes"] >= 4 * 8 * 2**20


def test_into_adds_the_same_analysis_and_keeps_the_timing():
    merged, timed, analyzed = (
        read(f"{name}.json")["duels"][0] for name in ("all", "run", "analysis")
    )
    for label, entry in entries(merged).items():
        assert entry["samples"] == entries(timed)[label]["samples"]
        assert entry["cache"] == entries(analyzed)[label]["cache"]
        assert not {"cache", "limit"} & set(entry["unmeasured"])
    assert merged["winner"] == timed["winner"]
    assert (analyzed["winner"], analyzed["entries"][0]["ns_per_frame"]) == (None, None)


def test_into_shows_all_the_duels_that_it_is_working_on():
    call("run", "hotcold", "--n", "50,100,200", "--variant", "fat", *CACHES, "-o", "three.json")
    assert "[1-3/3] hotcold" in call("analyze", "--into", "three.json").stderr


def test_the_limit_is_bytes_moved_against_what_that_level_streams():
    results = read("run.json")
    speeds = {"L1": 100, "L2": 50, "L3": 20, "memory": 5}
    results["probe"] = read("all.json")["probe"]
    for point in results["probe"]["points"]:
        speed = speeds[point["level"]]
        point.update(read_gb_per_s=speed, read_write_gb_per_s=speed / 2)
    for entry in results["duels"][0]["entries"]:
        entry["ns_per_frame"] = 1e6
    call("analyze", "--into", write(results))
    found = entries(read("edited.json")["duels"][0])
    for label, level, item_bytes in ("fat", "L3", 64), ("split_parallel", "L2", 16):
        entry, moved = found[label], 20e3 * item_bytes
        assert entry["limit"]["level"] == level
        assert entry["limit"]["bytes_per_frame"] == pytest.approx(moved, rel=0.02)
        least_ns = moved / (speeds[level] / 2)
        assert entry["limit"]["share"] == pytest.approx(least_ns / entry["ns_per_frame"], rel=0.02)

    entries(results["duels"][0])["fat"]["ns_per_frame"] = 1
    call("analyze", "--into", write(results))
    too_fast = entries(read("edited.json")["duels"][0])["fat"]
    assert too_fast["limit"] is None
    assert "faster than the probed bandwidth" in too_fast["unmeasured"]["limit"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("analyze", "pool", "--into", "run.json"), "none of these duels"),
        (("analyze", "--into", "all.json", "--tlb", "64"), "another TLB"),
        (("analyze", "--into", "run.json", "--caches", "L1=64K"), "differ in caches"),
        (("analyze", "--into", "run.json", "-o", "other.json"), "cannot be used with -o"),
        (("analyze", "--resume", "-o", "run.json"), "cacheduel run hotcold"),
        (("run", "--resume", "-o", "analysis.json"), "cacheduel analyze hotcold"),
        (("probe", "--into", "old.json"), "cannot add to"),
        (("probe", "--into", "absent.json"), "No such file"),
    ],
)
def test_what_does_not_belong_together_is_refused(arguments, complaint):
    shutil.copy(SAMPLE, "old.json")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert complaint in call(*arguments, status=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_analysis_can_be_resumed():
    whole = read("analysis.json")
    call("analyze", "--resume", "-o", write({**whole, "duels": [], "complete": False}))
    assert read("edited.json") == whole


def test_exports_label_what_is_simulated():
    row = next(csv.DictReader(call("export", "all.json", "--format", "csv").stdout.splitlines()))
    assert float(row["simulated_L1_misses"]) == pytest.approx(20e3, rel=0.01)
    assert row["limit_level"] == read("all.json")["duels"][0]["entries"][0]["limit"]["level"]
    markdown = call("export", "all.json", "--format", "markdown").stdout
    assert all(text in markdown for text in ("Simulated misses", "% of L", "read-write GB/s"))


def test_the_report_joins_separate_files_in_any_order():
    probe = {**read("all.json"), "duels": []}
    page = report("analysis.json", write(probe), "run.json")
    (duel,) = by_class(page, "duel")
    assert all(text in text_of(duel) for text in ("speed-up", "Simulated", "% of L"))
    charts = {path.stem: path.read_text() for path in Path("out/charts").glob("*.svg")}
    assert "latency" in charts["ladder"]
    assert all("imulated" in charts[f"hotcold-update-{topic}"] for topic in ("cause", "memory"))


def test_an_analysis_alone_gives_a_report():
    (duel,) = by_class(report("analysis.json"), "duel")
    assert "speed-up" not in text_of(duel)
    assert {path.stem for path in Path("out/charts").iterdir()} == {
        "hotcold-update-cause",
        "hotcold-update-memory",
    }


def test_hardware_counters_stand_beside_simulated_misses():
    results = read("all.json")
    for entry in results["duels"][0]["entries"]:
        entry["counters"].update(l1d_misses=24680)
    call("report", write(results), "-o", "out")
    assert "counted" in Path("out/charts/hotcold-update-cause.svg").read_text()
    assert "counted 1.23" in Path("out/index.html").read_text()


@pytest.mark.parametrize("damage", [None, "x", [{"name": 1}], ["zz", "1"]])
def test_a_damaged_analysis_gives_no_traceback(damage):
    results = read("all.json")
    first, second, third = (entry["cache"] for entry in results["duels"][0]["entries"])
    first.update(dict.fromkeys(("curve", "phases", "lines", "tlb"), damage))
    second["picture"].update(dict.fromkeys(second["picture"], damage))
    third["levels"] = results["probe"]["points"] = damage
    call("report", write(results), "-o", "out")
    call("export", "edited.json", "--format", "markdown")
    call("export", "edited.json", "--format", "csv")
