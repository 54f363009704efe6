"""The statistics agree with SciPy."""

import numpy as np
import pytest
from driver import BUILD, DATA, call, is_sanitized, race, seeded
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

PROBE = BUILD / "tests" / "program" / "statistics_probe"


def t_interval(values):
    """Widened for the correlation of each value with the one before."""
    centred = np.array(values) - np.mean(values)
    covariance = np.dot(centred[1:], centred[:-1])
    correlation = covariance / np.dot(centred, centred) if covariance > 0 else 0
    inflation = np.sqrt((1 + correlation) / (1 - correlation))
    margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values) * inflation
    return [np.mean(values), np.mean(values) - margin, np.mean(values) + margin]


def assert_agrees(values):
    found = [float(word) for word in call(*values, program=PROBE).stdout.split()]
    assert found == pytest.approx([np.median(values), *t_interval(values)], rel=1e-7, abs=1e-7)


@pytest.mark.parametrize("count", range(2, 31))
def test_every_degree_of_freedom(count):
    assert_agrees(np.random.default_rng(count).normal(size=count).tolist())


@seeded
@given(st.lists(st.floats(-10, 10), min_size=2, max_size=20))
def test_any_values(values):
    assert_agrees(values)


def behind(over, under, clock, drift):
    logs = []
    for ours, theirs in zip(over["samples"], under["samples"], strict=False):
        rounds = max(len(ours[clock]), len(theirs[clock]))
        quotients = np.resize(ours[clock], rounds) / np.resize(theirs[clock], rounds)
        logs.append(np.median(np.log(quotients)))
    mean, _, high = t_interval(logs)
    margin = np.hypot(high - mean, drift * np.clip(abs(mean) - np.log(1.1), 0, 1))
    return {"estimate": np.exp(mean), "low": np.exp(mean - margin), "high": np.exp(mean + margin)}


def test_a_verdict_follows_from_its_raw_samples():
    selectors = ("collision", "--n", "1k", "--variant", "naive,sweep,grid_simd")
    duel = race(*selectors)[1]["duels"][0]
    clock, entries = duel["clock"] + "_ns", duel["entries"]
    best = min(entries, key=lambda entry: entry["ns_per_frame"])
    shared = min(len(entry["samples"]) for entry in entries)
    best_ns = stats.gmean([np.median(process[clock]) for process in best["samples"][:shared]])
    for entry in entries:
        expected = behind(entry, best, clock, duel["drift"])
        assert entry["behind_best"] == pytest.approx(expected, rel=1e-5)
        assert entry["ns_per_frame"] == pytest.approx(best_ns * expected["estimate"], rel=1e-5)
        speedup = entry["speedup"]
        quotient = entries[0]["ns_per_frame"] / entry["ns_per_frame"]
        assert speedup["low"] <= speedup["estimate"] == pytest.approx(quotient, rel=1e-5)
        assert speedup["estimate"] <= speedup["high"]
        assert entry["contender"] or expected["low"] > 1.03
        assert not entry["frame_ns"]["max"] or entry["frame_ns"]["max"] >= entry["ns_per_frame"]
    contenders = [entry["variant"] for entry in entries if entry["contender"]]
    assert duel["contenders"] == contenders
    assert duel["winner"] == (contenders[0] if len(contenders) == 1 else None)


def test_the_stopping_rule_makes_few_winners_of_recorded_noise():
    """`scripts/calibrate stopping-rule` runs enough races to show the rate."""
    simulation = BUILD / "tests" / "stopping-simulation"
    races = 100 if is_sanitized() else 1000
    assert int(call(DATA / "recorded-noise.txt", races, program=simulation).stdout) <= 2
