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


def test_in_msys2_pacman_installs_the_packages_of_the_shells_environment(stubs):
    stub("pacman", 'echo "$@" >>pacman.log')
    stub("pkg-config", '[ "$2" != hwloc ]')
    msys2 = {**stubs, "MSYSTEM": "UCRT64", "MINGW_PACKAGE_PREFIX": "mingw-w64-ucrt-x86_64"}
    script = 'source "$0"; provide needed "$needed_to_run"; provide wanted "$wanted_to_test"'
    call("-c", script, ROOT / "scripts/lib/setup.sh", program=shutil.which("bash"), env=msys2)
    assert Path("pacman.log").read_text() == "-S --needed --noconfirm mingw-w64-ucrt-x86_64-hwloc\n"
    assert not Path("apt.log").exists()


def apt_has(**versions):
    cases = "".join(f"{name.replace('_', '-')}) v={it};; " for name, it in versions.items())
    stub("apt-cache", f'case $2 in {cases}*) v="(none)";; esac; echo "  Candidate: $v"')


def set_up(commands, env, **options):
    script = f'set -e; source "$0"; uses_apt() {{ true; }}; {commands}'
    setup = ROOT / "scripts/lib/setup.sh"
    return call("-c", script, setup, WISHES, program=shutil.which("bash"), env=env, **options)


@pytest.mark.parametrize("installed", [True, False])
def test_a_meson_that_is_too_old_stops_the_set_up_before_anything_is_installed(stubs, installed):
    stub("meson", "echo 0.61.2")
    apt_has(meson="0.61.2-1")
    hidden = "" if installed else 'has_program() { [[ $1 != meson ]] && command -v "$1"; }; '
    refusal = set_up(hidden + 'provide needed "$1"', stubs, status=1).stderr
    assert "Meson is 0.61.2" in refusal
    assert "Ubuntu 24.04" in refusal
    assert not Path("apt.log").exists()


@pytest.mark.parametrize(("boost", "from_apt"), [("1.83.0.2+b2", True), ("1.74.0.3", False)])
def test_boost_comes_from_apt_where_that_has_a_recent_one(stubs, boost, from_apt):
    apt_has(libboost_dev=boost)
    stub("micromamba", 'echo "$@" >conda.log')
    Path("apt.log").touch()
    stand_ins = "has_header() { [[ $1 != boost* ]] || grep -q libboost-dev apt.log; }; "
    stand_ins += "configure() { true; }; forget_checks() { true; }; "
    set_up(stand_ins + "provide_peers", stubs)
    assert ("libboost-dev" in Path("apt.log").read_text()) == from_apt
    assert ("libboost-headers" in Path("conda.log").read_text()) != from_apt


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
