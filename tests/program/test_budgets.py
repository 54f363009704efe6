"""Frames timed one by one, and how many items fit in a budget."""

from pathlib import Path

import pytest
from driver import PLANTED, call, entries, race, write
from invented import duel, results


def test_a_spike_shows_in_p99_and_not_in_p50():
    """One frame in 25 does twenty times the work."""
    played = race("particles", "--n", "100", "--variant", "spikes", program=PLANTED)[1]["duels"][0]
    frames = entries(played)["spikes"]["frame_ns"]
    assert frames["frames"] >= 100
    assert 5 * frames["p50"] < frames["p99"] <= frames["max"]


def test_too_few_frames_give_null_unless_a_budget_asks_for_more():
    selectors = ("collision", "--n", "5k", "--variant", ",".join(["naive"] + ["sweep"] * 9))
    slow = entries(race(*selectors)[1]["duels"][0])["naive"]
    assert slow["frame_ns"]["p99"] is None
    assert "too few frames" in slow["unmeasured"]["frame_ns"]

    done, whole = race("collision", "--n", "5k", "--variant", "naive", "--budget", "1s")
    assert whole["duels"][0]["entries"][0]["frame_ns"]["frames"] >= 100
    assert whole["budgets"][0]["entries"][0]["p99"] == {
        "fits": 5000,
        "exceeds": None,
        "estimate": None,
    }
    assert "at least 5,000" in done.stdout


def table(budget, *duels):
    done = call("export", write(results(*duels)), "--format", "markdown", "--budget", budget)
    section = done.stdout.replace("\\", "").split("that fit in")[1].split("##")[0]
    rows = [line.strip("| ").split(" | ") for line in section.splitlines() if line[:2] == "| "]
    return {row[0]: row[1:] for row in rows[1:]}


def test_a_budget_is_answered_within_the_measured_range_only():
    def at(n):
        times = {"linear": 100 * n, "square": n * n, "quick": n, "slow": 1e4 * n}
        return duel({**times, "skipped": n if n < 1e5 else None}, n=n)

    assert {
        label: cells[0] for label, cells in table("2ms", *map(at, (1000, 10**4, 10**5))).items()
    } == {
        "linear": "about 20,000 [10,000, 100,000]",
        "square": "about 1,400 [1,000, 10,000]",
        "quick": "at least 100,000",
        "slow": "under 1,000",
        "skipped": "at least 10,000",
    }


@pytest.mark.parametrize(
    ("p99s", "answer"),
    [
        ((1e6, 4e6, 9e6), "about 200 [100, 400]"),
        ((3e6, 1e6, 1e6), "under 100"),
        ((1e6, None, None), "[100, 1,600]"),
        ((None, None, None), "under 1,600"),
    ],
)
def test_p99_has_its_own_answer(p99s, answer):
    duels = [duel({"a": 2000 * n}, n=n) for n in (100, 400, 1600)]
    for made, p99 in zip(duels, p99s, strict=True):
        made["entries"][0]["frame_ns"]["p99"] = p99
    assert table("2ms", *duels)["a"] == ["about 1,000 [400, 1,600]", answer]


def test_a_long_trace_is_timed_whole():
    Path("moves.csv").write_text("".join(f"{frame},1,0,0\n" for frame in range(1500)))
    played = race("pool", "--trace", "moves.csv", "--variant", "dense")[1]["duels"][0]
    assert played["entries"][0]["frame_ns"]["frames"] == 1500
