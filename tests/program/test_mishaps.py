"""A variant that crashes, hangs or leaks costs its own entry and no more."""

import pytest
from driver import PLANTED, entries, race


@pytest.mark.parametrize(
    ("variant", "cause"),
    [
        ("crashes", "crashed in frame 2 with SIGSEGV"),
        ("crashes_when_timed", "with SIGABRT"),
        ("exits", "exited with status 0"),
        ("spins", "hung in frame"),
        ("sleeps", "asleep"),
        ("leaks", "leak: it released 48 blocks fewer than it allocated, of 384 bytes"),
    ],
)
def test_the_others_still_race(variant, cause):
    selectors = ("collision", "--n", "50", "--variant", f"{variant},naive,sweep")
    done, results = race(*selectors, program=PLANTED, status=1)
    duel = results["duels"][0]
    assert [entry["status"] for entry in duel["entries"]] == ["failed", "ok", "ok"]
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
    assert entries(first)["naive"]["reason"].startswith("too slow: a frame takes over 20 ms")
    assert "at n = 100,000 already" in entries(second)["naive"]["reason"]
    assert (first["baseline"], first["winner"], first["contenders"]) == (None, None, [])


def test_a_size_that_cannot_fit_is_skipped_with_the_figure():
    duel = race("history", "--n", "1000M")[1]["duels"][0]
    assert all("too big" in e["reason"] and "GiB" in e["reason"] for e in duel["entries"])
