"""The statistics agree with SciPy."""

import numpy as np
import pytest
from driver import BUILD, call, race, seeded
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

PROBE = BUILD / "tests" / "program" / "statistics_probe"


def t_interval(values):
    margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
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


def ratio(over, under, clock):
    logs = [
        np.median([np.log(a / b) for a, b in zip(p[clock], q[clock], strict=False)])
        for p, q in zip(over["samples"], under["samples"], strict=True)
    ]
    return dict(zip(("estimate", "low", "high"), np.exp(t_interval(logs)), strict=True))


def test_a_verdict_follows_from_its_raw_samples():
    duel = race("particles", "--n", "3k")[1]["duels"][0]
    clock, entries = duel["clock"] + "_ns", duel["entries"]
    best = min(entries, key=lambda entry: entry["ns_per_frame"])
    for entry in entries:
        medians = [np.median(process[clock]) for process in entry["samples"]]
        assert entry["ns_per_frame"] == pytest.approx(stats.gmean(medians), rel=1e-5)
        assert entry["speedup"] == pytest.approx(ratio(entries[0], entry, clock), rel=1e-5)
        assert entry["behind_best"] == pytest.approx(ratio(entry, best, clock), rel=1e-5)
    contenders = [entry["variant"] for entry in entries if entry["behind_best"]["low"] <= 1.03]
    assert duel["contenders"] == contenders
    assert duel["winner"] == (contenders[0] if len(contenders) == 1 else None)
