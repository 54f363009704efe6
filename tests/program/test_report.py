"""`report`, and how both readers of results files take bad ones."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from driver import SAMPLE, call, read, write


def report(*files):
    call("report", *files, "-o", "out")
    return Path("out/index.html").read_text()


def charts():
    return {path.stem for path in Path("out/charts").iterdir()}


def test_the_page_shows_every_chart_and_verdict():
    page = report(SAMPLE)
    assert charts() == {
        f"collision-uniform-{topic}-{varied}"
        for topic in ("time", "speedup")
        for varied in ("n", "n-2", "heap", "heap-2")
    }
    assert set(re.findall(r'<img src="charts/(.*?)\.svg"', page)) == charts()
    for name in charts():
        assert Path(f"out/charts/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert ElementTree.parse(f"out/charts/{name}.svg").getroot().tag.endswith("svg")
    time_chart = Path("out/charts/collision-uniform-time-n.svg").read_text()
    assert all(text in time_chart for text in ("L1", "L2", "L3", "grid_simd", "ns per unit"))
    assert page.count("<details") == len(read(SAMPLE)["duels"])
    assert "no counter for cycles" in page
    assert "too slow" in page


def test_page_and_terminal_give_the_same_verdicts():
    page = report(SAMPLE)
    markdown = call("export", SAMPLE, "--format", "markdown").stdout.replace("\\", "")
    verdicts = [line for line in markdown.splitlines() if " wins, " in line]
    assert verdicts
    assert all(verdict in page for verdict in verdicts)


def test_counters_are_charted_where_they_exist():
    results = read(SAMPLE)
    results["duels"] = results["duels"][:2]
    for duel in results["duels"]:
        duel["entries"][1]["counters"].update(cycles=5e4, llc_misses=0.5)
        duel["entries"][2]["counters"].update(cycles=2e4, llc_misses=0, page_faults=1)
    assert "not measured" in report(write(results))
    chart = Path("out/charts/collision-uniform-counters-n.svg").read_text()
    assert "cycles per unit" in chart
    assert "branch_misses" not in chart
    assert "page_faults" not in chart


def test_names_stay_text_and_inside_the_folder():
    results = read(SAMPLE)
    results["duels"] = results["duels"][:2]
    for duel in results["duels"]:
        duel["pattern"] = "../../escaped"
        for entry, name in zip(duel["entries"], ["<script>", r"$\x{$", "_quiet"], strict=True):
            entry.update(variant=name, label=name)
    page = report(write(results))
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert len(charts()) == 2
    assert all("_quiet" in path.read_text() for path in Path("out/charts").glob("*.svg"))


def test_unfinished_empty_and_debug_runs_are_called_so():
    results = read(SAMPLE)
    results["complete"] = results["build"]["fit_for_timing"] = False
    page = report(
        write({**results, "duels": [], "build": {}}, "a.json"),
        write({**results, "duels": results["duels"][:1]}),
    )
    assert "unfinished" in page
    assert "holds no duels" in page
    assert "sanitizer build" in Path("out/charts/collision-uniform-time.svg").read_text()


@pytest.mark.parametrize("command", [("report", "-o", "out"), ("export", "--format", "csv")])
@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "not a cacheduel results file"),
        (SAMPLE.read_text()[:3000], "cut short"),
        ('{"benchmarks": []}', "not a cacheduel results file"),
        (json.dumps({"format": "cacheduel-results", "version": 2}), "use a newer one"),
        (json.dumps({"format": "cacheduel-results", "version": 1, "duels": [{}]}), "damaged"),
    ],
    ids=["empty", "truncated", "foreign", "newer", "damaged"],
)
def test_a_bad_file_gets_a_clear_message(command, content, complaint):
    Path("bad.json").write_text(content)
    assert complaint in call(*command, "bad.json", status=2).stderr
    assert not Path("out").exists()


def test_someone_elses_index_is_not_overwritten():
    Path("index.html").write_text("my site")
    assert "refusing" in call("report", SAMPLE, "-o", ".", status=2).stderr
    assert Path("index.html").read_text() == "my site"


def test_a_python_without_the_modules_is_named():
    done = call("report", SAMPLE, "-o", "out", env={"CACHEDUEL_PYTHON": "false"}, status=1)
    assert "cannot import matplotlib" in done.stderr
