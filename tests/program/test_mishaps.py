"""A variant that crashes, hangs or leaks costs its own entry and no more."""

import os
import re
import subprocess
from contextlib import contextmanager

import pytest
from driver import PLANTED, entries, is_sanitized, race

CPUS = sorted(os.sched_getaffinity(0))


@pytest.mark.parametrize(
    ("variant", "kind", "cause"),
    [
        ("crashes", "crashed", "in frame 2 with SIGSEGV"),
        ("crashes_when_timed", "crashed", "SIGABRT"),
        ("exits", "crashed", "exited with status 0"),
        ("spins", "hung", "in frame"),
        ("sleeps", "hung", "asleep"),
        ("leaks", "wrong", "leak: it released 48 blocks fewer than it allocated, of 384 bytes"),
    ],
)
def test_the_others_still_race(variant, kind, cause):
    selectors = ("collision", "--n", "50", "--variant", f"{variant},naive,sweep")
    done, results = race(*selectors, program=PLANTED, status=1)
    duel = results["duels"][0]
    assert [entry["status"] for entry in duel["entries"]] == ["failed", "ok", "ok"]
    assert entries(duel)[variant]["reason_kind"] == kind
    assert cause in entries(duel)[variant]["reason"]
    assert cause in done.stdout
    assert duel["baseline"] == "naive"
    assert results["complete"]


def test_what_a_variant_prints_stays_out_of_the_tables():
    done, _ = race("collision", "--n", "50", "--variant", "prints", program=PLANTED)
    assert "chatter" in done.stderr
    assert "chatter" not in done.stdout


def test_a_quadratic_variant_is_skipped_and_not_tried_at_a_larger_size():
    selectors = ("--n", "100k,110k", "--variant", "naive", "--frame-limit", "20ms")
    first, second = race("collision", *selectors)[1]["duels"]
    assert [entries(it)["naive"]["reason_kind"] for it in (first, second)] == ["too_slow"] * 2
    assert first["frame_limit_ns"] == 20e6
    assert "20 ms" in entries(first)["naive"]["reason"]
    assert "n = 100,000" in entries(second)["naive"]["reason"]
    assert (first["baseline"], first["winner"], first["contenders"]) == (None, None, [])


def test_a_size_that_cannot_fit_is_skipped_with_the_figure():
    duel = race("history", "--n", "1000M")[1]["duels"][0]
    assert all(e["reason_kind"] == "too_big" and "GiB" in e["reason"] for e in duel["entries"])


@pytest.mark.skipif(is_sanitized(), reason="a sanitizer reserves terabytes of addresses")
def test_under_a_memory_cap_what_fits_is_timed_and_the_rest_is_skipped_with_the_figure():
    selectors = ("hotcold", "--n", "1k,3M", "--variant", "fat,split_parallel")
    small, large = race(*selectors, under=("prlimit", f"--as={400 << 20}"))[1]["duels"]
    assert all(entry["status"] == "ok" for entry in small["entries"])
    assert all(e["reason_kind"] == "too_big" and "MiB" in e["reason"] for e in large["entries"])


@pytest.mark.skipif(is_sanitized(), reason="a sanitizer reserves terabytes of addresses")
def test_a_variant_may_take_only_the_memory_that_its_input_leaves():
    """A cgroup refuses no allocation. It kills whoever goes over."""
    selectors = ("entities", "--n", "1M", "--variant", "pointer")
    (entry,) = race(*selectors, under=("prlimit", f"--data={300 << 20}"))[1]["duels"][0]["entries"]
    left, at_hand = map(float, re.findall(r"([\d.]+) MiB", entry["reason"]))
    assert at_hand - left == pytest.approx(120e6 / 2**20, abs=1)


@contextmanager
def neighbour_on(cpu):
    with subprocess.Popen(["taskset", "-c", str(cpu), "sh", "-c", "while :; do :; done"]) as busy:
        try:
            yield
        finally:
            busy.kill()


def test_a_busy_neighbour_on_the_core_gives_a_warning():
    with neighbour_on(CPUS[0]):
        duel = race("collision", "--n", "4k", "--variant", "naive", "--cpu", CPUS[0])[1]["duels"][0]
    assert any("the core was shared" in warning for warning in duel["warnings"])


@pytest.mark.skipif(len(CPUS) < 2, reason="one CPU")
def test_a_busy_neighbour_of_a_worker_thread_leaves_the_duel_unresolved():
    selectors = ("--n", "12k", "--set", "threads=2", "--variant", "objects,archetype_parallel")
    two_cpus = ("taskset", "-c", f"{CPUS[0]},{CPUS[1]}")
    with neighbour_on(CPUS[1]):
        duel = race("squads", *selectors, "--cpu", CPUS[0], under=two_cpus)[1]["duels"][0]
    assert any("a core was shared" in warning for warning in duel["warnings"])
    assert (duel["winner"], len(duel["contenders"])) == (None, 2)
