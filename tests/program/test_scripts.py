"""scripts/bench, and the set-up that it shares with scripts/test."""

import os
import shutil
from pathlib import Path

import pytest
from driver import BUILD, ROOT, TINY, call, read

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
