"""The report in a real browser."""

import json
import re
import shutil
from pathlib import Path

import pytest
from browsing import centre, find, find_all, is_in_view, is_shown, point_at, press, tap, tip
from driver import call, entries, patterns, read, write
from invented import crowd

pytest_plugins = ["browsing"]

AWKWARD = ["<script>alert(1)</script>", "$x$", "=1+1", 'it\'s "#100%" &amp;']
LABELS = AWKWARD + [f"a_rather_long_name_{i}" for i in range(12)]
CHART = "#collision-uniform-time-n"
WARNED_DUEL = "#collision-uniform-n_9000-moving_0_35"

# Boxes are trimmed to the letters, since a line's own box has room above and below them.
TEXT_FAULTS = """
const svg = arguments[0] ?? document.documentElement;
const whole = svg.getBoundingClientRect(), faults = [];
const texts = [...svg.querySelectorAll("text")].filter((it) => it.textContent.trim());
const boxes = texts.map((it) => {
  const box = it.getBoundingClientRect(), slack = 0.15 * Math.min(box.width, box.height);
  return [it.textContent, box.left + slack, box.right - slack, box.top + slack, box.bottom - slack];
});
boxes.forEach(([text, left, right, top, bottom], i) => {
  if (left < whole.left || right > whole.right || top < whole.top || bottom > whole.bottom)
    faults.push(`cut: ${text}`);
  for (const [other, l, r, t, b] of boxes.slice(0, i))
    if (left < r && l < right && top < b && t < bottom) faults.push(`${text} on ${other}`);
});
return [boxes.map((box) => box[0]), faults];
"""
TOP = "return arguments[0].getBoundingClientRect().top"
TEXT_SIZES = """
return [...document.querySelectorAll(".panel text")].map(
  (it) => parseFloat(getComputedStyle(it).fontSize) * it.getScreenCTM().a);
"""
SORT_EVERY_TABLE = """
return [...document.querySelectorAll("table")].map((table) => {
  const [once, twice] = [1, 2].map(() => {
    table.querySelector("th button").click();
    return [...table.tBodies[0].rows];
  });
  return once.reverse().every((row, i) => row === twice[i]);
});
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A report of sixteen variants with every kind of chart, and a copy of its page alone."""
    made = tmp_path_factory.mktemp("page")
    call("analyze", "hotcold", "--n", "2k", "--variant", "fat", "-o", made / "analysis.json")
    analyzed = read(made / "analysis.json")["duels"][0]
    results = crowd(LABELS)
    for duel in results["duels"][::5]:
        duel["cache_model"] = analyzed["cache_model"]
        for entry in duel["entries"]:
            entry["cache"] = analyzed["entries"][0]["cache"]
    results["duels"][8]["warnings"] = ["the stopwatch was slow"]
    call("report", write(results, made / "crowd.json"), "--budget", "1ms", "-o", made / "report")
    shutil.copy(made / "report/index.html", made / "alone.html")
    return made


def expected_reading(folder, label, n):
    """In CHART, whose duels have nothing moving."""
    duels = json.loads((folder / "crowd.json").read_text())["duels"]
    duel = next(it for it in duels if it["params"]["n"] == n and it["params"]["moving"] == 0)
    return f"{label}, at n={n:,}\nns per unit: {entries(duel)[label]['ns_per_item']:#.3g}"


def test_the_page_alone_loads_whole_and_asks_for_nothing(visit):
    page = visit(CHART)
    events = [json.loads(line["message"])["message"] for line in page.get_log("performance")]
    asked = {
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent"
        and event["params"]["documentURL"].startswith("file:")
    }
    assert {url for url in asked if not url.startswith("data:")} == {page.current_url.split("#")[0]}
    assert page.execute_script("return document.scripts.length") == 1
    assert set(LABELS) == {name.text for name in find_all(page, f"{CHART} .legend b")}


def test_it_opens_with_the_answer_and_folds_the_rest(visit):
    page = visit()
    assert is_in_view(find(page, "#overview .panel"))
    assert is_shown(find(page, ".answer"))
    assert not any(is_shown(it) for it in (find(page, CHART), find(page, ".duel table")))


def test_the_overview_has_the_size_and_the_budget_is_not_folded_away(visit):
    page = visit()
    assert find(page, "#overview .setting").text.startswith("2,000,000 units")
    assert "The number of units that fit in 1 ms is about" in find(page, ".pattern .note").text
    assert "fit in 1 ms" in find(page, ".pattern > .caption").text
    assert is_shown(find(page, ".pattern > .scrolls"))


def test_why_leads_to_pictures_of_the_same_size_and_back_returns_to_the_link(visit):
    page = visit(CHART)
    link = centre(find(page, ".cause a:not(.term)"))
    top = page.execute_script(TOP, link)
    link.click()
    caption = find(page, f"{link.get_property('hash')} figcaption")
    assert is_in_view(caption)
    assert "at n=2,000,000" in caption.text
    page.back()
    assert page.execute_script(TOP, link) == pytest.approx(top, abs=2)


def test_back_returns_from_the_contents_although_a_fold_has_opened_above(visit):
    page = visit()
    heading = centre(find(page, "#glossary summary"))
    heading.click()
    page.execute_script("arguments[0].scrollIntoView()", heading)
    top = page.execute_script(TOP, heading)
    find(page, "#contents summary").click()
    find(page, "#contents .scenario").click()
    page.back()
    assert page.execute_script(TOP, heading) == pytest.approx(top, abs=2)


def test_the_legend_hides_a_variant_and_shows_it_again(visit):
    page = visit(CHART)
    button = centre(find(page, f"{CHART} .legend [value='0']"))
    name = find(button, "b").text
    line, other = (find(page, f"{CHART} [data-series='{series}'] use") for series in (0, 1))
    button.click()
    assert (line.is_displayed(), other.is_displayed()) == (False, True)
    assert button.get_attribute("aria-pressed") == "false"
    page.execute_script("arguments[0].focus()", find(page, f"{CHART} .panel"))
    press(page, "ARROW_RIGHT")
    assert "ns per unit" in tip(page)
    assert name not in tip(page)

    page.execute_script("arguments[0].focus()", button)
    press(page, "SPACE")
    assert line.is_displayed()


def test_pointing_at_a_name_singles_out_its_line(visit):
    page = visit(CHART)
    point_at(find(page, f"{CHART} .legend [value='3']"))
    lines = find_all(page, f"{CHART} [data-series]")
    solid = [it for it in lines if it.value_of_css_property("opacity") == "1"]
    assert [it.get_attribute("data-series") for it in solid] == ["3"]
    looks = {
        tuple(find(it, "path").value_of_css_property(key) for key in ("stroke", "stroke-dasharray"))
        for it in lines
    }
    assert len(looks) == len(LABELS)


@pytest.mark.parametrize("reach", [point_at, tap])
def test_the_pointer_reads_the_value_under_it(visit, folder, width, reach):
    page = visit(CHART)
    name = find(page, f"{CHART} .legend [value='2'] b").text
    reach(centre(find_all(page, f"{CHART} [data-series='2'] use")[2]))
    assert tip(page) == expected_reading(folder, name, 2_000_000)
    box = find(page, "#tip").rect
    assert 0 <= box["x"] <= width - box["width"]
    reach(centre(find(page, f"{CHART} .hint")))
    assert tip(page) == ""


def test_the_keyboard_reads_along_a_line_and_down_to_the_next(visit, folder):
    page = visit(CHART)
    first, second = (it.text for it in find_all(page, f"{CHART} .legend b")[:2])
    page.execute_script("arguments[0].focus()", find_all(page, f"{CHART} .unit a")[-1])
    press(page, "TAB")
    assert tip(page) == expected_reading(folder, first, 300)
    press(page, "ARROW_RIGHT")
    assert tip(page) == expected_reading(folder, first, 9000)
    press(page, "ARROW_DOWN")
    assert tip(page) == expected_reading(folder, second, 9000)
    press(page, "ESCAPE")
    assert tip(page) == ""


def test_a_warning_leads_to_its_duel(visit):
    page = visit()
    find(page, ".warning summary").click()
    centre(find(page, ".warning a:not(.term)")).click()
    assert page.current_url.endswith(WARNED_DUEL)
    assert is_in_view(find(page, f"{WARNED_DUEL} .warning"))
    assert "the stopwatch was slow" in find(page, WARNED_DUEL).text


def test_the_contents_stay_in_reach(visit):
    page = visit(WARNED_DUEL)
    assert is_in_view(find(page, f"{WARNED_DUEL} summary"))
    assert is_in_view(find(page, "#contents summary"))
    find(page, "#contents summary").click()
    link = find(page, "#contents .scenario")
    link.click()
    assert is_in_view(find(page, "#collision-uniform > summary"))
    assert not is_shown(link)


def test_a_term_a_parameter_and_a_column_are_explained_in_place(visit):
    page = visit(WARNED_DUEL)
    point_at(page.find_element("xpath", f"//*[@id='{WARNED_DUEL[1:]}']//button[.='p50']"))
    assert "median" in tip(page)
    parameter = centre(page.find_element("xpath", f"//*[@id='{WARNED_DUEL[1:]}']//a[.='moving']"))
    parameter.click()
    meanings = {it["name"]: it["summary"] for it in patterns()["collision"]["parameters"]}
    assert tip(page) == f"moving: {meanings['moving']}"
    assert is_in_view(parameter)
    tap(centre(find(page, ".lede .term")))
    assert tip(page).startswith("frame: One step of the game")


def test_a_click_on_a_heading_sorts_the_table_and_another_reverses_it(visit):
    table = find(visit("#collision-uniform"), ".scenario > .scrolls:has(.winner)")

    def column():
        return [float(cell.text) for cell in find_all(table, "td:nth-child(12)")]

    heading = centre(find(table, "th:nth-child(12)"))
    table.parent.execute_script("arguments[0].scrollIntoView({inline: 'end'})", heading)
    before = column()
    assert before != sorted(before)
    for reverse in False, True:
        centre(heading).click()
        assert column() == sorted(before, reverse=reverse)
    assert table.get_property("scrollLeft") > 0
    assert is_in_view(find(table, "td"))


def test_every_table_sorts(visit):
    page = visit()
    reversed_by_second_click = page.execute_script(SORT_EVERY_TABLE)
    assert len(reversed_by_second_click) > 15
    assert all(reversed_by_second_click)


def test_unfolded_it_fits_the_screen_and_every_chart_is_legible(visit, width):
    page = visit()
    page.execute_script("document.querySelectorAll('main details').forEach((it) => (it.open = 1))")
    assert page.execute_script("return document.documentElement.scrollWidth") <= width
    faults = page.execute_script(
        f"return [...document.querySelectorAll('.panel')].map(function () {{ {TEXT_FAULTS} }})"
    )
    assert len(faults) > 40
    assert all(texts for texts, _ in faults)
    assert [fault for _, found in faults for fault in found] == []
    sizes = page.execute_script(TEXT_SIZES)
    assert 8.5 <= min(sizes) <= max(sizes) <= 15


def test_the_dark_theme_reaches_into_the_charts(visit):
    page = visit(CHART)

    def brightness(selector, key):
        colour = find(page, selector).value_of_css_property(key)
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    for theme, sign in ("dark", 1), ("light", -1):
        preference = [{"name": "prefers-color-scheme", "value": theme}]
        page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": preference})
        paper = brightness(".pattern", "background-color")
        for text in f"{CHART} text", "#overview [data-series] text":
            assert sign * (brightness(text, "fill") - paper) > 120


def test_no_label_of_any_chart_file_overlaps_or_is_cut(browser, folder):
    charts = sorted(Path(folder, "report/charts").glob("collision-*.svg"))
    topics = {chart.stem.split("-")[2] for chart in charts}
    assert topics == {"time", "speedup", "winners", "tradeoff", "cause", "memory"}
    for chart in [*charts, folder / "report/charts/overview.svg"]:
        browser.get(chart.as_uri())
        texts, faults = browser.execute_script(TEXT_FAULTS)
        assert not faults, chart.name
        names_all = chart in charts and "winners" not in chart.name
        assert not names_all or set(LABELS) <= set(texts), chart.name
