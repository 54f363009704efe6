"""Duels with threads."""

import os

import pytest
from driver import PLANTED, call, entries, race

CPUS = os.sched_getaffinity(0)
CONTENDED = ("history", "--scenario", "contended")
needs_two = pytest.mark.skipif(len(CPUS) < 2, reason="one CPU")


@needs_two
def test_threads_sweep_with_one_digest_and_the_right_clock():
    selectors = ("--n", "12k", "--set", "threads=1,2", "--variant", "objects,archetype_parallel")
    one, two = race("squads", *selectors)[1]["duels"]
    assert (one["clock"], two["clock"]) == ("cpu", "wall"), one["warnings"]
    assert len(set(two["cpus"]) & CPUS) == 2
    assert two["cpus"][:1] == one["cpus"]
    assert len({entry["digest"] for duel in (one, two) for entry in duel["entries"]}) == 1
    assert all(entry["status"] == "ok" for entry in two["entries"])


@needs_two
def test_threads_find_the_same_pairs_wherever_their_shares_end():
    selectors = ("--n", "8193,16384,16385", "--set", "neighbors=4,100", "--variant", "grid_simd")
    said = call("check", "collision", "--scenario", "parallel", *selectors).stdout
    assert "grid_simd" in said
    assert "ok in 6" in said


def test_more_threads_than_cpus_is_a_skip():
    duel = race(*CONTENDED, "--n", "50", under=("taskset", "-c", min(CPUS)))[1]["duels"][0]
    assert {(it["status"], it["reason_kind"]) for it in duel["entries"]} == {
        ("skipped", "unavailable")
    }
    assert {entry["reason"] for entry in duel["entries"]} == {
        "threads=2 needs 2 CPUs, but this process may use only 1"
    }


@needs_two
def test_fewer_threads_than_asked_is_never_timed_as_if_they_were_there():
    duel = race(*CONTENDED, "--n", "50", env={"OMP_THREAD_LIMIT": "1"})[1]["duels"][0]
    assert all("OMP_THREAD_LIMIT" in entry["reason"] for entry in duel["entries"])


def test_threads_are_refused_where_they_have_no_effect():
    done = call("run", "history", "--n", "50", "--set", "threads=2", status=2)
    assert "no effect in scenario tick. It has an effect in: contended" in done.stderr
    call("check", "history", "--n", "50", "--set", "threads=1")


@needs_two
def test_a_torn_record_is_a_wrong_answer():
    done = call("check", *CONTENDED, "--variant", "tears", program=PLANTED, status=1)
    assert "torn read: actor" in done.stdout


@needs_two
def test_counters_cover_the_workers():
    # With one actor, the reader makes one call in a frame.
    selectors = ("--n", "1", "--variant", "readers_touch_pages")
    (entry,) = race(*CONTENDED, *selectors, program=PLANTED)[1]["duels"][0]["entries"]
    if entry["counters"]["page_faults"] is None:
        pytest.skip("perf events are forbidden here")
    assert entry["counters"]["page_faults"] == pytest.approx(10, abs=1)


def test_chunks_visited_are_reported_against_chunks_changed():
    selectors = ("--scenario", "formation", "--n", "20k", "--set", "moving=0.01")
    done, results = race("squads", *selectors, "--variant", "objects,archetype,archetype_filtered")
    work = {label: entry["work"] for label, entry in entries(results["duels"][0]).items()}
    changed = work["archetype"]["chunks_changed"]
    assert work["archetype_filtered"]["chunks_visited"] == changed
    assert work["archetype"]["chunks_visited"] > 2 * changed > 0
    assert "chunks_visited" not in work["objects"]
    assert "chunks_changed" in done.stdout
    assert "chunks_changed" in call("export", "results.json", "--format", "csv").stdout
