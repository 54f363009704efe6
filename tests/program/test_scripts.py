"""scripts/bench and scripts/publish, and the set-up that all scripts share."""

import lzma
import os
import re
import shutil
from pathlib import Path

import pytest
from driver import BUILD, DATA, ROOT, TINY, call, read, write

FINISHED = DATA / "v1" / "generated.json"
WISHES = "true|present|one thing\nfalse|libabsent-dev|the absent library"


def stub(name, body):
    path = Path("stubs", name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return {"PATH": f"{path.parent.resolve()}:{os.environ['PATH']}", "CACHEDUEL_BUILD": str(BUILD)}


@pytest.fixture
def stubs():
    """So that a test can neither install anything nor rebuild what other tests are running."""
    stub("ninja", "true")
    stub("sudo", 'exec "$@"')
    return stub("apt-get", 'echo "$@" >>apt.log')


def provide(has_apt, urgency, **options):
    script = f'source "$0"; uses_apt() {{ {has_apt}; }}; provide {urgency} "$1"'
    return call(
        "-c", script, ROOT / "scripts/lib/setup.sh", WISHES, program=shutil.which("bash"), **options
    )


def test_apt_installs_what_is_missing_and_says_so(stubs):
    assert "Installing with apt: libabsent-dev\n" in provide("true", "needed", env=stubs).stderr
    assert Path("apt.log").read_text().endswith("--no-install-recommends libabsent-dev\n")


def test_elsewhere_what_is_missing_is_named(stubs):
    advice = provide("false", "needed", env=stubs, status=1).stderr
    assert "the absent library" in advice
    assert "environment.yml" in advice
    assert "one thing" not in advice
    assert "skipped" in provide("false", "wanted", env=stubs).stderr
    assert not Path("apt.log").exists()


def test_bench_passes_selectors_on_and_ends_with_a_report(stubs):
    done = call(*TINY, "-o", "my run.json", program=ROOT / "scripts/bench", env=stubs)
    assert read("my run.json")["duels"][0]["params"]["n"] == 100
    assert read("my run.json")["duels"][0]["entries"][0]["limit"]["share"] > 0
    assert done.stdout.endswith("Report: my run-report/index.html\n")
    assert Path("my run-report/index.html").exists()
    call("nonsense", "-o", "other.json", program=ROOT / "scripts/bench", env=stubs, status=2)


def publish(results, **options):
    return call(results, "my machine", program=ROOT / "scripts/publish", **options)


def test_publish_keeps_the_whole_file_and_shows_its_headlines(stubs):
    publish(FINISHED, env=stubs)
    folder = Path("my machine")
    assert lzma.decompress((folder / "results.json.xz").read_bytes()) == FINISHED.read_bytes()
    readme = (folder / "README.md").read_text()
    assert "sorted_active wins throughout, from n=300 to 2,000" in readme
    assert "Warning: the machine is busy" in readme
    shown = re.findall(r"\((\S+\.png)\)", readme)
    assert len(shown) == 3
    assert sorted(shown) == sorted(path.name for path in folder.glob("*.png"))
    assert "exists already" in publish(FINISHED, env=stubs, status=2).stderr


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda results: results.update(complete=False), "unfinished"),
        (lambda results: results["build"].update(fit_for_timing=False), "debug"),
        (lambda results: results["build"].update(commit="e563897f617f-dirty"), "repeat"),
        (lambda results: results["duels"][0]["entries"][0].update(status="failed"), "failed"),
    ],
)
def test_publish_refuses_a_run_that_would_mislead(stubs, spoil, cause):
    results = read(FINISHED)
    spoil(results)
    assert cause in publish(write(results), env=stubs, status=2).stderr
    assert not Path("my machine").exists()
