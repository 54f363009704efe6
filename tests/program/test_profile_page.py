"""The report of a profile, and of two, in a real browser."""

import json
import re
from pathlib import Path

import pytest
from browsing import centre, find, find_all, is_in_view, is_shown, point_at, press, tap, tip
from driver import DATA, call, read, write
from markup import by_class, report, text_of
from skirmish import FOLDER, HEAVY_FRAME, LONG_NAME, profiled

pytest_plugins = ["browsing"]

at_one_width = pytest.mark.parametrize("width", [390], indirect=True)

AWKWARD = "Vec<T>::operator< <img src=x>"
FRAMES = 100_000
SLOW_FRAME = 77_777
UNFOLD = "document.querySelectorAll('main details').forEach((it) => (it.open = true))"
SHOWN_ROWS = """
return [...arguments[0].querySelectorAll("tbody tr")].filter((it) => it.checkVisibility())
  .map((row) => [...row.cells].map((it) => it.textContent.trim()));
"""
# Of the elements that match: how many are shown, and the texts of those that are cut or too small.
ILLEGIBLE = """
const shown = [...document.querySelectorAll(arguments[0])].filter((it) => it.checkVisibility());
const isFaulty = (it) => it.scrollWidth > it.clientWidth + 1 ||
  it.getBoundingClientRect().right > innerWidth || parseFloat(getComputedStyle(it).fontSize) < 11;
return [shown.length, shown.filter(isFaulty).map((it) => it.textContent)];
"""


def with_many_frames(results):
    """The first 20 stay as they were traced."""
    series, timed = results["profile"]["series"], range(21, FRAMES + 1)
    seconds = [0.04 if it == SLOW_FRAME else 0.004 + it % 7 * 1e-4 for it in timed]
    added = {"frames": list(timed), "seconds": seconds, "cpu_seconds": seconds}
    for key, values in series.items():
        values[20:] = added.get(key, [None] * len(timed))
    return results


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("pages")
    renamed = json.loads(profiled("before").read_text().replace('"grow"', f'"{AWKWARD}"'))
    pages = {
        "alone": [write(with_many_frames(renamed), made / "long.json")],
        "compared": [profiled("before"), profiled("after")],
        "crashed": [profiled("crash")],
    }
    for name, files in pages.items():
        call("report", *files, "--source", FOLDER, "-o", made / name)
        (made / name / "index.html").rename(made / f"{name}.html")
    return made


def with_text(owner, selector, text):
    return next(it for it in find_all(owner, selector) if text in it.get_attribute("textContent"))


def listing(page, label):
    """The first with that heading, unfolded."""
    page.execute_script(UNFOLD)
    return page.find_element("xpath", f"//*[@class='listing'][.//th[1][.='{label}']]")


def rows_of(table):
    return table.parent.execute_script(SHOWN_ROWS, table)


def sort(table, heading):
    button = table.find_element("xpath", f".//th/button[.='{heading}']")
    table.parent.execute_script("arguments[0].click()", button)
    return rows_of(table)


def follow(link):
    centre(link).click()
    return find(link.parent, ":target")


def test_a_finding_leads_to_its_struct_function_and_line(visit):
    page = visit()
    finding = with_text(page, ".findings li", "every item of Unit")
    struct, function, line = find_all(finding, "a")
    assert is_in_view(find(follow(struct), "figcaption"))
    assert "Unit has 256 bytes" in find(page, ":target").text
    row = follow(function)
    assert is_in_view(find(row, "td"))
    assert row.text.split()[:2] == ["tick", "physics/update.cpp:4"]
    assert follow(find(row, "a")) == follow(line)
    assert is_in_view(find(page, ":target .code"))
    assert "unit.x += unit.y < 1" in find(page, ":target").text


@at_one_width
def test_a_table_can_be_searched_and_shown_whole(visit):
    table = listing(visit(), "function")
    assert len(rows_of(table)) == 20
    centre(find(table, ".more")).click()
    assert len(rows_of(table)) == len(read(profiled("before"))["profile"]["functions"]) > 30
    centre(find(table, ".more")).click()
    find(table, "input").send_keys("UPDATE.cpp tick")
    names = [row[0] for row in rows_of(table)]
    assert names == ["tick physics/update.cpp:4", "tick ai/update.cpp:4"]
    assert find(table, "output").text == "2 found"
    assert not is_shown(find(table, ".more"))


def test_a_link_shows_a_row_that_a_search_hides(visit):
    page = visit()
    find(listing(page, "function"), "input").send_keys("no such name")
    assert is_in_view(find(follow(with_text(page, ".subjects a", "function tick")), "td"))


@at_one_width
def test_all_rows_sort_by_their_figures_and_subclasses_stay_under_their_base(visit):
    page = visit()
    table = listing(page, "function")
    column = [it.text for it in find_all(table, "th")].index("accesses")
    known = sorted(it["accesses"] for it in read(profiled("before"))["profile"]["functions"])
    for expected in known[::-1], known:
        figures = [float(row[column].replace(",", "")) for row in sort(table, "accesses")]
        assert figures == pytest.approx(expected[:20], abs=0.5)
    functions = read(profiled("before"))["profile"]["functions"]
    largest = max(functions, key=lambda it: it["working_set_bytes"] or 0)
    assert sort(table, "working set")[0][0].startswith(largest["name"])  # whatever its unit
    names = [row[0] for row in sort(listing(page, "type"), "type")]
    assert names[names.index("Shape") :][:3] == ["Shape", "of which Box", "of which Circle"]


@pytest.mark.parametrize("reach", [lambda it: it.click(), tap], ids=["click", "tap"])
def test_the_flame_graph_is_to_scale_and_zooms(visit, reach):
    page = visit("#machine.calls")
    graph = find(page, ".flames")
    box, other = (with_text(graph, "button", it) for it in (AWKWARD, "load_level"))
    calls = rows_of(listing(page, "function, with all that it calls"))
    share = next(row[1] for row in calls if row[0].startswith("load_level"))
    whole = graph.rect["width"]
    assert 100 * other.rect["width"] / whole == pytest.approx(float(share[:-1]), abs=1)
    assert box.rect["x"] >= other.rect["x"] + other.rect["width"] - 1
    reach(centre(box))
    assert (box.rect["width"], is_shown(other)) == (pytest.approx(whole, abs=1), False)
    chosen = find(page, ".chosen-call")
    assert re.search(rf"(?s){AWKWARD}.*main.cpp:.*cost \d+%, L1 misses 4,00", chosen.text)
    reach(centre(find(graph, "button")))
    assert is_shown(other)


@at_one_width
def test_the_keyboard_walks_the_flame_graph_and_leaves_it_by_a_link(visit):
    page = visit()
    page.execute_script("document.getElementById('machine.calls').lastElementChild.focus()")
    press(page, "TAB", "ARROW_DOWN", "ARROW_DOWN")
    assert page.switch_to.active_element.text == "load_level"
    press(page, "ARROW_RIGHT", "ENTER")
    assert not is_shown(with_text(page, ".flames button", "load_level"))
    press(page, "ESCAPE", "ARROW_DOWN", "ARROW_DOWN", "TAB", "ENTER")
    assert find(page, "tr:target").text.startswith("load_level")


def test_the_chart_of_a_long_run_is_small_and_keeps_its_heavy_frames(visit, folder):
    page = visit("#machine.frames")
    assert (folder / "alone.html").stat().st_size < 300_000
    traced, timed = find_all(page, ".frames .panel")
    for reach in point_at, tap:
        reach(centre(find(timed, ".heavy")))
        assert tip(page) == f"frame {SLOW_FRAME}: 40 ms, heavy"
    press(page, "ARROW_RIGHT")
    assert re.fullmatch(r"frame 78\d\d\d: 4.6 ms", tip(page))
    point_at(traced)
    assert re.fullmatch(rf"frame {HEAVY_FRAME}: 16\d,\d\d\d, heavy", tip(page))


def test_the_chart_marks_the_frames_that_the_text_calls_heavy():
    results = read(profiled("before"))
    series = results["profile"]["series"]
    results["profile"]["time"]["traced_seconds"] = 1  # no frame is heavier than the traced ones
    for typical in 1, 1000:  # for the least difference, and for the least factor
        steps = [typical] * 33 + [max(3 * typical, 1000 + typical) + it for it in (-2, -1, 0, 1)]
        series.update(frames=list(range(1, 38)), misses=steps)
        series["cpu_seconds"] = [round(it * 2e-6 * 1.000001, 12) for it in steps]
        (card,) = (it for it in by_class(report(write(results)), "card") if by_class(it, "frames"))
        sentences = [text_of(it) for it in card if text_of(it).startswith("Heavy")]
        for sentence, panel in zip(sentences, by_class(card, "panel"), strict=True):
            named = re.findall(r"frame (3\d) has", sentence)
            marked = re.findall(r'frame (\d+): [^"]*heavy', panel.get("data-readings"))
            assert sorted(named) == marked == ["36", "37"]


def test_small_spikes_are_heavy_if_they_take_much_of_the_time():
    results = read(profiled("before"))
    results["profile"]["time"].update(cpu_seconds=1e-4, traced_seconds=1e-4)
    series = results["profile"]["series"]
    series.update(frames=list(range(1, 38)), misses=[1] * 37, cpu_seconds=[1e-4] * 34 + [1e-3] * 3)
    (card,) = (it for it in by_class(report(write(results)), "card") if by_class(it, "frames"))
    readings = by_class(card, "panel")[-1].get("data-readings")
    marked = re.findall(r'frame (\d+): [^"]*heavy', readings)
    assert sorted(re.findall(r"frame (3\d) has", text_of(card))) == marked == ["35", "36", "37"]


@at_one_width
def test_the_heaviest_frame_has_a_profile_of_its_own(visit):
    page = visit()
    assert not is_shown(find(page, ".worst-frame table"))
    worst = follow(with_text(page, "main a", f"profile of frame {HEAVY_FRAME}"))
    assert any(re.match(r"load_level\s.*150,00", it.text, re.S) for it in find_all(worst, "tr"))


def test_unfolded_it_fits_the_screen_with_whole_names_fields_and_source(visit, width):
    page = visit()
    page.execute_script(UNFOLD)
    assert page.execute_script("return document.documentElement.scrollWidth") <= width
    names = [row[0].rsplit(" ", 1)[0] for row in rows_of(listing(page, "function"))]
    assert {LONG_NAME, AWKWARD} <= set(names)
    on_a_phone = (".struct .names > span", ".source code") if width < 500 else ()
    for selector in ".profile td:first-child", *on_a_phone:
        count, faults = page.execute_script(ILLEGIBLE, selector)
        assert count > 10
        assert faults == []


@at_one_width
def test_a_crash_is_on_the_first_screen(visit):
    alarm = find(visit(page="crashed.html"), "[role=alert]")
    assert is_in_view(alarm)
    assert "skirmish crashed: it was ended by SIGSEGV" in alarm.text


@pytest.mark.parametrize(
    ("status", "signal", "words"),
    [(0, None, ""), (None, None, ""), (130, "SIGINT", ""), (3, None, "skirmish failed")],
)
def test_only_a_bad_ending_is_an_alarm(status, signal, words):
    results = read(profiled("before"))
    results["profile"].update(exit_status=status, signal=signal)
    alarms = by_class(report(write(results)), "mishap")
    assert "".join(text_of(it).split(":")[0] for it in alarms) == words


def test_two_profiles_open_with_what_got_better_and_worse(visit):
    page = visit(page="compared.html")
    old, new = (read(profiled(it))["profile"]["misses"][0] for it in ("before", "after"))
    assert is_in_view(find(page, ".outcome"))
    assert find(page, ".outcome").text.startswith(f"Better: {old - new:,.0f} fewer L1 misses")
    totals = {row[0]: row[1:] for row in rows_of(find(page, ".totals"))}
    assert totals["L1 misses"][:3] == [f"{it:,.0f}" for it in (old, new, new - old)]
    assert "time, measured" in totals
    sides = "preceding", "following"
    better, worse = (
        {row[0]: row[1:3] for it in page.find_elements("xpath", path) for row in rows_of(it)}
        for path in (f"//*[@id='changes.worse']/{it}-sibling::div" for it in sides)
    )
    assert better["Unit"] == ["-6,000", "8,000 → 2,000"]
    assert {"physics <b>", "tick (physics/update.cpp)"} <= better.keys() - worse.keys()
    assert {"ai", "tick (ai/update.cpp)"} <= worse.keys() - better.keys()
    assert "Unit has 16 bytes" in follow(page.find_element("link text", "Unit")).text


def test_profiles_that_cannot_be_compared_say_why_and_every_link_has_its_target():
    page = report(DATA / "v1/profile.json", profiled("before"), "--source", FOLDER)
    assert "different caches" in text_of(by_class(page, "warning")[0])
    assert not by_class(page, "outcome")
    html = Path("out/index.html").read_text()
    ids = re.findall(r' id="([^"]+)"', html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(ids)
