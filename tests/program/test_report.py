"""`report`, and how all readers of results files take bad ones."""

import json
import re
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import invented
import pytest
from driver import DATA, ROOT, SAMPLE, call, read, write
from markup import by_class, by_id, chart_file, chart_names, report, target_of, text_of


def test_the_page_shows_every_chart_and_verdict():
    page = report(SAMPLE)
    topics = ["time-n", "speedup-n", "winners-heap", "tradeoff"]
    topics += [f"{topic}-heap{copy}" for topic in ("time", "speedup") for copy in ("", "-2")]
    assert chart_names() == {"overview", *(f"collision-uniform-{topic}" for topic in topics)}
    assert {figure.get("id") for figure in page.iter("figure")} == chart_names()
    for name in chart_names():
        assert Path(f"out/charts/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert ElementTree.parse(f"out/charts/{name}.svg").getroot().tag.endswith("}svg")
    time_chart = "collision-uniform-time-n"
    for shown in chart_file(time_chart), text_of(by_id(page, time_chart)):
        assert all(text in shown for text in ("L1", "L2", "L3", "grid_simd", "ns per unit"))
    assert len(by_class(page, "duel")) == len(read(SAMPLE)["duels"])
    assert "no counter for cycles" in text_of(page)
    assert "too slow" in text_of(page)

    markdown = call("export", SAMPLE, "--format", "markdown").stdout.replace("\\", "")
    verdicts = [line for line in markdown.splitlines() if " wins, " in line]
    assert verdicts
    assert all(verdict in text_of(page) for verdict in verdicts)
    assert "- grid_simd wins throughout, from n=300 to 30,000." in markdown
    assert "grid_simd wins throughout, from n=300 to 30,000." in text_of(by_id(page, time_chart))


def test_every_link_has_one_target_and_every_chart_a_title_of_its_own():
    repeated = invented.duel({"a": 1, "b": 2})
    page = report(SAMPLE, write(invented.results(repeated, {**repeated, "seed": 2})))
    ids = [it.get("id") for it in page.iter() if it.get("id")]
    assert len(ids) == len(set(ids))
    links = {it.get("href") for it in page.find("body").iter() if it.get("href")}
    assert {link for link in links if not link.startswith("data:")} <= {f"#{it}" for it in ids}
    parts = [it for name in ("pattern", "chart", "duel") for it in by_class(page, name)]
    parts += [it for it in page.iter("details") if it in by_class(page, "scenario")]
    assert {f"#{part.get('id')}" for part in parts} <= links
    titles = [text_of(caption) for caption in page.iter("figcaption")]
    assert len(set(titles)) == len(titles) == len(chart_names())


def test_a_chart_describes_only_what_it_has():
    def notes(chart, *duels):
        return text_of(by_id(report(write(invented.results(*duels))), f"collision-uniform-{chart}"))

    assert "The line joins" in notes("tradeoff", invented.duel({"small": 2, "fast": 1}))
    assert "The line joins" not in notes("tradeoff", invented.duel({"both": 1, "neither": 2}))
    huge = [invented.duel({"a": 1, "b": 2}, n=n) for n in (10**8, 10**9)]
    assert not re.search("dotted|Shaded|missing", notes("time-n", *huge))
    small = invented.duel({"a": 2, "b": 1}, n=100)
    assert re.search("dotted.*Shaded", notes("time-n", small, *huge))


def test_a_variant_without_a_rival_has_no_chart_that_compares():
    report(write(invented.results(invented.duel({"a": 1, "b": None}))))
    assert chart_names() == {"collision-uniform-time"}


def test_only_a_cell_with_a_winner_is_tinted():
    duels = [
        invented.duel({"a": n, "b": n * (1 + moving)}, n=n, moving=moving)
        for n in (300, 9000)
        for moving in (0, 0.5, 1)
    ]
    report(write(invented.results(*duels)))
    chart = chart_file("collision-uniform-winners-moving")
    assert chart.count(">tie<") == 2
    assert len(re.findall(r"opacity: ?0\.14", chart)) == 4


def test_a_variant_keeps_its_style_and_shares_it_with_no_rival(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    from cacheduel_report.drawing.styles import assign_styles

    fields = {"x": [f"x{i}" for i in range(15)] + ["both"], "y": ["y0", "both", "y1"]}
    styles = assign_styles(
        [
            SimpleNamespace(pattern=name, entries=[SimpleNamespace(label=it) for it in labels])
            for name, labels in fields.items()
        ]
    )
    for labels in fields.values():
        assert len({(styles[it].colour, styles[it].marker) for it in labels}) == len(labels)
        assert len({(styles[it].colour, styles[it].dashes) for it in labels}) == len(labels)
        assert len({styles[it].colour for it in labels}) == min(12, len(labels))


@pytest.mark.parametrize("damage", [None, "x", -1, [], {"x": None}])
def test_a_field_of_the_wrong_kind_gives_no_traceback(damage):
    results = invented.results(*(invented.duel({"a": 1, "b": 2, "c": 3}, n=n) for n in (1, 2, 3)))
    needed = {"pattern", "scenario", "params", "entries", "variant", "status", "ns_per_frame"}
    for duel in results["duels"][1:]:
        for owner in duel, *duel["entries"][:2]:
            owner.update(dict.fromkeys(owner.keys() - needed - {"label", "isa"}, damage))
        duel["params"]["moving"] = damage
    results.update(dict.fromkeys(("sweeps", "budgets", "budget_ns", "plan", "warnings"), damage))
    report(write(results), SAMPLE if damage is None else "edited.json", "--budget", "1us")
    call("compare", "edited.json", "edited.json")


def test_counters_are_charted_where_they_exist():
    results = read(SAMPLE)
    results["duels"] = results["duels"][:2]
    for duel in results["duels"]:
        duel["entries"][1]["counters"].update(cycles=5e4, llc_misses=0.5)
        duel["entries"][2]["counters"].update(cycles=2e4, llc_misses=0, page_faults=1)
    assert "not measured" in text_of(report(write(results)))
    chart = chart_file("collision-uniform-counters-n")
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
    assert len(list(page.iter("script"))) == 1
    assert "<script>" in text_of(by_class(page, "plot")[0])
    assert len(chart_names()) == 4
    assert all("_quiet" in chart_file(name) for name in chart_names() - {"overview"})


def test_a_failure_links_to_its_duel():
    duels = [invented.duel({"a": 1, "b": 2, "c": None}, n=n) for n in (100, 200)]
    duels[1]["entries"][2].update(status="failed", reason="it gave a wrong answer")
    page = report(write(invented.results(*duels)))
    (alarm,) = by_class(page, "failed")
    assert "open" in alarm.attrib
    assert "failed: it gave a wrong answer" in text_of(target_of(page, alarm.find(".//a")))


def test_unfinished_empty_and_debug_runs_are_called_so():
    results = read(SAMPLE)
    results["complete"] = results["build"]["fit_for_timing"] = False
    page = report(
        write({**results, "duels": [], "build": {}}, "a.json"),
        write({**results, "duels": results["duels"][:1]}),
    )
    assert "unfinished" in text_of(page)
    assert "holds no duels" in text_of(page)
    assert "sanitizer build" in chart_file("collision-uniform-time")


@pytest.mark.parametrize(
    "command", [("report", "-o", "out"), ("export", "--format", "csv"), ("compare", SAMPLE)]
)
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


def test_a_report_replaces_its_own_charts_and_nothing_else():
    Path("out/charts").mkdir(parents=True)
    mine = Path("out/charts/overview.png")
    mine.write_text("my chart")
    small = write(invented.results(invented.duel({"a": 1, "b": 2})))
    assert str(mine) in call("report", small, "-o", "out", status=2).stderr
    assert [it for it in Path("out").rglob("*") if it.is_file()] == [mine]
    assert mine.read_text() == "my chart"

    mine.rename("out/charts/mine.png")
    report(small)
    fewest = chart_names()
    report(DATA / "v1" / "generated.json")
    edited, *_ = sorted(chart_names() - fewest)
    Path(f"out/charts/{edited}.svg").write_text("my edit")
    report(small)
    assert chart_names() == fewest | {edited}
    assert chart_file(edited) == "my edit"


def test_a_python_without_the_modules_is_named():
    done = call("report", SAMPLE, "-o", "out", env={"CACHEDUEL_PYTHON": "false"}, status=1)
    assert "cannot import matplotlib" in done.stderr
