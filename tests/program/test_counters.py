"""Counters from end to end, without a PMU."""

import json
import platform
import shutil
import subprocess

import pytest
from driver import BUILD, PLANTED, TINY, call, entries, race


def events():
    return json.loads(call("doctor", "--json").stdout)["machine"]["counter_events"]


@pytest.mark.parametrize("cache", ["warm", "cold"])
def test_page_faults_are_for_each_frame_and_of_the_timed_work_only(cache):
    if not events()["page_faults"]:
        pytest.skip("perf events are forbidden here")
    selectors = ("--n", "50", "--variant", "touches_pages,naive", "--set", f"cache={cache}")
    found = entries(race("collision", *selectors, program=PLANTED)[1]["duels"][0])
    assert found["touches_pages"]["counters"]["page_faults"] == pytest.approx(10, abs=0.5)
    assert found["naive"]["counters"]["page_faults"] == pytest.approx(0, abs=0.5)


def test_a_counter_is_measured_or_has_a_reason():
    entry = race(*TINY)[1]["duels"][0]["entries"][0]
    for name, value in entry["counters"].items():
        assert (value is None) == (name in entry["unmeasured"])
        assert events()[name] or value is None


def race_without_counters(error, *arguments):
    strace = ("strace", "-f", "-o", "/dev/null", "-e", f"inject=perf_event_open:error={error}")
    if not shutil.which("strace") or subprocess.run([*strace, "true"], check=False).returncode:
        pytest.skip("strace does not work here")
    return race(*arguments, under=strace, env={"ASAN_OPTIONS": "detect_leaks=0"})


def test_final_states_agree_though_no_frames_were_played_for_counters():
    _, results = race_without_counters("EPERM", "scenegraph", "--n", "500")
    assert entries(results["duels"][0])["flat_dirty"]["status"] == "ok"


@pytest.mark.parametrize(
    ("error", "cause", "cure"),
    [
        ("ENOENT", "exposes no PMU", "bare metal"),
        ("EACCES", "perf events", "perf_event_paranoid"),
        ("EPERM", "seccomp", "--cap-add PERFMON"),
        ("ENOSYS", "has no perf_event_open", "CONFIG_PERF_EVENTS"),
    ],
)
def test_timing_goes_on_and_cause_and_cure_are_given_once(error, cause, cure):
    done, results = race_without_counters(error, *TINY, "--n", "200")
    (warning,) = [line for line in (done.stdout + done.stderr).splitlines() if cause in line]
    assert cure in warning
    assert warning.removeprefix("Warning: ") in results["warnings"]
    for duel in results["duels"]:
        (entry,) = duel["entries"]
        assert entry["status"] == "ok"
        assert set(entry["counters"].values()) == {None}
        assert cause in entry["unmeasured"]["cycles"]


def test_a_counter_has_one_name_in_results_and_in_text():
    listed = call("doctor").stdout.split("Counters\n")[1].split("\n\n")[0]
    assert [line.split()[0] for line in listed.splitlines()] == list(events())


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the stand-in has x86's events")
def test_events_that_a_hypervisor_filters_are_missing_and_not_zero():
    if not events()["page_faults"]:
        pytest.skip("perf events are forbidden here")
    partial = {
        "LD_PRELOAD": str(BUILD / "tests/libpartial_pmu.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    done, results = race(*TINY, env=partial)
    (entry,) = results["duels"][0]["entries"]
    assert entry["counters"]["cycles"] > 0
    assert entry["counters"]["page_faults"] == pytest.approx(0, abs=0.5)
    for name in ("l1d_misses", "dtlb_misses"):
        assert entry["counters"][name] is None
        assert results["machine"]["counter_events"][name] is None
        assert "must trigger it" in entry["unmeasured"][name]
    assert "PMU filter" in done.stderr
