"""Opens a report in a real browser. A test module names this one in its `pytest_plugins`.

PYTEST_DONT_REWRITE, since it is also imported.
"""

import os
import shutil

import pytest

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
QUIET = "gpu quic background-networking component-update sync dev-shm-usage"
IS_IN_VIEW = """
const box = arguments[0].getBoundingClientRect();
return arguments[0].contains(document.elementFromPoint(box.left + 5, box.top + 5));
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (CHROMIUM and DRIVER):
        pytest.skip("no Chromium or ChromeDriver")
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


@pytest.fixture(scope="module", params=[390, 1280])
def width(request, browser):
    screen = {"width": request.param, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    yield request.param
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


@pytest.fixture
def visit(browser, folder, width):
    """Opens a page of the module's `folder`, at a link. Any error of its script fails the test."""

    def at(link="", page="alone.html"):
        browser.get("about:blank")
        browser.get_log("performance")
        browser.get((folder / page).as_uri() + link)
        return browser

    browser.get_log("browser")
    yield at
    assert browser.get_log("browser") == []


def find(owner, selector):
    return owner.find_element("css selector", selector)


def find_all(owner, selector):
    return owner.find_elements("css selector", selector)


def centre(element):
    element.parent.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    return element


def is_shown(element):
    return element.parent.execute_script("return arguments[0].checkVisibility()", element)


def is_in_view(element):
    """Whether its top left is on the screen, with nothing over it."""
    return element.parent.execute_script(IS_IN_VIEW, element)


def point_at(element):
    chain = pytest.importorskip("selenium.webdriver").ActionChains(element.parent, duration=0)
    chain.move_to_element(centre(element)).perform()


def tap(element):
    box = element.parent.execute_script("return arguments[0].getBoundingClientRect()", element)
    finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    for kind, fingers in ("touchStart", [finger]), ("touchEnd", []):
        event = {"type": kind, "touchPoints": fingers}
        element.parent.execute_cdp_cmd("Input.dispatchTouchEvent", event)


def press(page, *keys):
    webdriver = pytest.importorskip("selenium.webdriver")
    webdriver.ActionChains(page).send_keys(*(getattr(webdriver.Keys, it) for it in keys)).perform()


def tip(page):
    return find(page, "#tip").text
