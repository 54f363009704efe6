"""`compare`, on files whose changes are known."""

import pytest
from driver import SAMPLE, call, write
from invented import duel, results

TIMES = {"a": 1000, "b": 2000, "c": 3000}


def scaled(machine=1, **factors):
    made = duel({label: ns * machine * factors.get(label, 1) for label, ns in TIMES.items()})
    made["yardstick_ns"]["core"] *= machine
    return made


def compare(new, *options, old=None, status=0):
    files = write(old or results(scaled()), "old.json"), write(new, "new.json")
    return call("compare", *files, *options, status=status)


def gate(new, status, **options):
    return compare(new, "--fail-on-regression", "10", status=status, **options)


def test_a_file_equals_itself():
    done = call("compare", SAMPLE, SAMPLE, "--fail-on-regression", "0")
    assert "Timed in both: 10. Slower: 0. Faster: 0." in done.stdout
    assert not done.stderr


def test_one_slower_variant_is_named_and_fails_the_gate():
    assert "b: slower, +30%" in compare(results(scaled(b=1.3))).stdout
    done = gate(results(scaled(b=1.3)), 1)
    assert "Slower: 1. Faster: 0." in done.stdout
    assert "1 regression" in done.stderr
    compare(results(scaled(b=1.3)), "--fail-on-regression", "35%")
    assert "b: faster" in gate(results(scaled(b=0.5)), 0).stdout


def test_all_slower_is_a_regression_unless_the_machine_is_slower_too():
    assert "Slower: 3." in gate(results(scaled(a=1.3, b=1.3, c=1.3)), 1).stdout
    done = gate(results(scaled(machine=1.3)), 0)
    assert "Slower: 0." in done.stdout
    assert "own speed differed by up to 30%" in done.stderr


@pytest.mark.parametrize("machine", [0.84, 1.14])
def test_drift_does_not_hide_one_slower_variant(machine):
    (line,) = [
        it for it in gate(results(scaled(machine, b=1.3)), 1).stdout.split("\n") if "b:" in it
    ]
    assert line.startswith(f"  b: measured {1.3 * machine - 1:+.0%}: from 2.00 to")
    assert line.endswith(f"drift of {machine - 1:+.0%}: slower, +30%; a regression")


def test_faster_rivals_are_no_regression():
    assert "Slower: 0. Faster: 2." in gate(results(scaled(a=0.5, b=0.5)), 0).stdout


def test_a_change_within_the_scatter_of_its_samples_is_noise():
    noisy = scaled(b=1.3)
    for sample in noisy["entries"][1]["samples"][::2]:
        sample["cpu_ns"][0] *= 3
    assert "Slower: 0." in gate(results(noisy), 0).stdout


def test_what_is_in_one_file_only_is_listed():
    old = results(scaled(), duel(TIMES, n=7))
    done = gate(results(duel({"a": 1000, "b": 2000, "d": 5}), duel(TIMES, n=8)), 0, old=old)
    for line in ("c: timed only in OLD", "d: timed only in NEW", "  only in OLD", "  only in NEW"):
        assert line in done.stdout
    assert "They differ in n." in done.stderr


def test_a_variant_that_fails_or_has_become_too_slow_is_a_regression():
    new = duel({**TIMES, "b": None})
    gate(results(new), 1)
    gate(results({**new, "frame_limit_ns": 2500}), 0)
    new["entries"][1].update(reason="not built: install it")
    gate(results(new), 0)
    new["entries"][1].update(status="failed", reason="wrong answer")
    assert "wrong answer; a regression" in gate(results(new), 1).stdout


@pytest.mark.parametrize(
    ("kind", "reason", "status"),
    [("too_slow", "over the frame limit", 1), ("unavailable", "too slow a library to build", 0)],
)
def test_the_gate_goes_by_the_kind_of_a_reason_and_not_by_its_words(kind, reason, status):
    new = duel({**TIMES, "b": None})
    new["entries"][1].update(reason_kind=kind, reason=reason)
    gate(results(new), status)


def test_another_machine_gives_a_warning_and_keeps_its_speed():
    done = compare(results(scaled(machine=2), cpu="Model B"))
    assert "the machines differ in cpu" in done.stderr
    assert "Slower: 3." in done.stdout


def test_a_gate_that_compares_nothing_does_not_pass():
    assert "nothing was timed in both" in gate(results(), 2).stderr
