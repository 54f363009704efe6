"""The report in a real browser."""

import json
import os
import shutil
from pathlib import Path

import pytest
from driver import call, read, write
from invented import crowd

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="no Chromium or ChromeDriver")

AWKWARD = ["<script>alert(1)</script>", "$x$", "=1+1", 'it\'s "#100%" &amp;']
LABELS = AWKWARD + [f"a_rather_long_name_{i}" for i in range(10)]
QUIET = "gpu quic background-networking component-update sync dev-shm-usage"

# Boxes are trimmed to the letters, since a line's own box has room above and below them.
TEXT_FAULTS = """
const whole = document.documentElement.getBoundingClientRect(), faults = [];
const texts = [...document.querySelectorAll("text")].filter((it) => it.textContent.trim());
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


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A report of fourteen variants with every kind of chart, and a copy of its page alone."""
    made = tmp_path_factory.mktemp("page")
    call("analyze", "hotcold", "--n", "2k", "--variant", "fat", "-o", made / "analysis.json")
    analyzed = read(made / "analysis.json")["duels"][0]
    results = crowd(LABELS)
    results["duels"][0]["cache_model"] = analyzed["cache_model"]
    for entry in results["duels"][0]["entries"]:
        entry["cache"] = analyzed["entries"][0]["cache"]
    call("report", write(results, made / "crowd.json"), "--budget", "1ms", "-o", made / "report")
    shutil.copy(made / "report/index.html", made / "alone.html")
    return made


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    flags = ["headless", "no-first-run", f"user-data-dir={tmp_path_factory.mktemp('profile')}"]
    flags += [f"disable-{feature}" for feature in QUIET.split()]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):  # root cannot have the sandbox
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    try:
        started = webdriver.Chrome(
            options=options, service=webdriver.chrome.service.Service(DRIVER)
        )
    except pytest.importorskip("selenium.common").WebDriverException as error:
        if os.geteuid() == 0:
            raise
        pytest.skip(
            f"Chromium does not start, as where a container forbids its sandbox: {error.msg}"
        )
    with started:
        yield started


@pytest.fixture
def page(browser, folder):
    browser.get("about:blank")
    browser.get_log("performance")
    browser.get_log("browser")
    browser.get((folder / "alone.html").as_uri())
    return browser


def test_the_page_alone_loads_whole_and_asks_for_nothing(page):
    events = [json.loads(line["message"])["message"] for line in page.get_log("performance")]
    asked = {
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent"
        and event["params"]["documentURL"] == page.current_url
    }
    assert {url for url in asked if not url.startswith("data:")} == {page.current_url}
    assert page.get_log("browser") == []
    widths = page.execute_script("return [...document.images].map((it) => it.naturalWidth)")
    assert len(widths) > 8
    assert all(widths)
    assert page.execute_script("return document.scripts.length") == 1
    assert all(name in page.find_element("tag name", "body").text for name in AWKWARD)


def test_a_click_on_a_heading_sorts_the_table_and_another_reverses_it(page):
    table = page.find_element("xpath", "//table[contains(caption, 'winners in bold')]")

    def column():
        cells = table.find_elements("css selector", "td:nth-child(12)")
        return [float(cell.text.replace(",", "")) for cell in cells]

    before = column()
    assert before != sorted(before)
    for reverse in False, True:
        table.find_element("css selector", "th:nth-child(12)").click()
        assert column() == sorted(before, reverse=reverse)


def test_on_a_phone_only_charts_and_tables_scroll_sideways(page):
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.execute_script("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    width = page.execute_script("return document.documentElement.scrollWidth")
    page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width <= phone["width"]


def test_no_label_of_any_chart_overlaps_or_is_cut(browser, folder):
    charts = sorted(Path(folder, "report/charts").glob("*.svg"))
    topics = {chart.stem.split("-")[2] for chart in charts}
    assert topics == {"time", "speedup", "winners", "tradeoff", "cause", "memory"}
    for chart in charts:
        browser.get(chart.as_uri())
        texts, faults = browser.execute_script(TEXT_FAULTS)
        assert not faults, chart.name
        assert "winners" in chart.name or set(LABELS) <= set(texts), chart.name
