"""Who wins over which range, and where that changes."""

from pathlib import Path

import pytest
from driver import PLANTED, call, race, read, write
from invented import duel, results

PLANTED_SWEEP = ("particles", "--n", "1000", "--crossover", "active", "--set", "active=0.1,0.9")


def sentences(*duels):
    markdown = call("export", write(results(*duels)), "--format", "markdown").stdout
    return [line[2:] for line in markdown.splitlines() if line.startswith("- ")]


def along_moving(*rows):
    """Each row has the times of a, b and c, at moving=0.1, 0.2 and so on."""
    return sentences(
        *(
            duel(dict(zip("abc", row, strict=False)), moving=(i + 1) / 10)
            for i, row in enumerate(rows)
        )
    )


def test_a_change_of_winner_is_bracketed_by_measured_points():
    assert along_moving((1, 3), (2, 3), (4, 3), (5, 3)) == [
        "a wins from moving=0.1 to 0.2.",
        "b wins from moving=0.3 to 0.4.",
        "The lead passes from a to b between moving=0.2 and 0.3.",
    ]


def test_a_tie_widens_the_bracket_and_is_named():
    assert along_moving((1, 3), (3, 3.01), (3.01, 3), (5, 3))[-1] == (
        "The lead passes from a to b between moving=0.1 and 0.4; in between, neither has a "
        "steady lead from moving=0.2 to 0.3."
    )


def test_wins_among_ties_do_not_narrow_the_bracket():
    a, tie, b = (1, 3), (3, 3), (5, 3)
    assert "between moving=0.2 and 0.8;" in along_moving(a, a, tie, a, tie, b, tie, b, b)[-1]
    assert "between moving=0.7 and 0.8." in along_moving(a, tie, a, a, a, a, a, b)[-1]


@pytest.mark.parametrize(
    "rows",
    [
        [(1, 3), (2, 3), (2.5, 3)],
        [(1, 3), (3.01, 3), (1, 3)],
        [(1, 3), (3, 3.01), (3.02, 3)],
        [(3, 3.02), (3.02, 3), (3, 3.02)],
        [(1, 3), (None, 3)],
    ],
    ids=["one winner", "a tie between wins", "ends in a tie", "noise", "a walk-over"],
)
def test_there_is_no_crossover_where_there_is_none(rows):
    said = along_moving(*rows)
    assert said
    assert not any(sign in sentence for sentence in said for sign in ("passes", "beats", "b wins"))


def test_a_rival_that_crosses_the_baseline_shows_behind_a_constant_winner():
    assert along_moving((5, 4, 1), (5, 6, 1)) == [
        "c wins throughout, from moving=0.1 to 0.2.",
        "b beats a at moving=0.1, and loses to it at 0.2.",
    ]


def test_a_lead_that_passes_for_want_of_a_time_says_so():
    assert "one of which has no time for a." in " ".join(along_moving((1, 2, 3), (None, 2, 3)))


def test_duels_that_disagree_at_one_value_leave_it_unresolved():
    twice = duel({"a": 1, "b": 2}, moving=0.5), duel({"a": 2, "b": 1}, moving=0.5)
    assert sentences(duel({"a": 1, "b": 2}, moving=0.1), *twice) == [
        "a wins at moving=0.1.",
        "Too noisy to call between a and b at moving=0.5.",
    ]


def test_choices_have_winners_but_no_brackets():
    shuffled, fresh = duel({"a": 2, "b": 1}, heap="shuffled"), duel({"a": 1, "b": 2}, heap="fresh")
    assert sentences(shuffled, fresh) == ["a wins at heap=fresh.", "b wins at heap=shuffled."]


def test_duels_with_other_rivals_are_no_sweep():
    assert not sentences(duel({"a": 1, "b": 2}, n=10), duel({"c": 1, "b": 2}, n=20))


def test_narrowing_recovers_a_planted_threshold_also_when_resumed():
    selectors = (*PLANTED_SWEEP, "--variant", "steady,cheap_when_sparse")
    done, whole = race(*selectors, program=PLANTED)
    (crossover,) = whole["sweeps"][0]["crossovers"]
    assert (crossover["from"], crossover["to"]) == (["cheap_when_sparse"], ["steady"])
    assert 0.35 <= crossover["low"] < 0.37 <= crossover["high"] <= 0.39
    assert whole["complete"]
    assert "The lead passes from cheap_when_sparse to steady" in done.stdout

    write({**whole, "complete": False, "duels": whole["duels"][:-1]}, "results.json")
    resumed = race("--resume", program=PLANTED)[1]
    assert [it["params"] for it in resumed["duels"]] == [it["params"] for it in whole["duels"]]
    assert resumed["complete"]


def test_narrowing_stops_at_a_tie_and_beside_it():
    """The planted times stand in for a tie, which no real duel gives on demand."""
    selectors = (
        "particles",
        "--variant",
        "bitset,flag_skip",
        "--n",
        "10,11,12",
        "--crossover",
        "n",
    )
    whole = race(*selectors)[1]
    for played, leaders in zip(whole["duels"], ([0], [0, 1], [1]), strict=True):
        for index, entry in enumerate(played["entries"]):
            entry["contender"] = index in leaders
    write({**whole, "complete": False}, "results.json")
    resumed = race("--resume")[1]
    assert len(resumed["duels"]) == 3
    (crossover,) = resumed["sweeps"][0]["crossovers"]
    assert (crossover["low"], crossover["unresolved"], crossover["high"]) == (10, [11], 12)


def test_without_a_crossover_no_duel_is_added():
    sweep = (*PLANTED_SWEEP[:-1], "active=0.5,0.9")  # too close for a search beside a noisy end
    whole = race(*sweep, "--variant", "bitset,spikes", program=PLANTED)[1]
    assert len(whole["duels"]) == 2
    assert whole["sweeps"][0]["crossovers"] == []
    assert whole["complete"]


def test_without_values_the_presets_sweep_is_the_start():
    race("squads", "--n", "200", "--variant", "objects", "--crossover", "moving")
    duels = read(Path("results.json"))["duels"]
    assert {it["scenario"] for it in duels} == {"formation"}
    assert [it["params"]["moving"] for it in duels] == [0.001, 0.01, 0.05, 0.3, 1]


def test_an_interval_that_ends_before_it_starts_is_survived():
    duels = [duel({"a": 2, "b": 1}, n=n) for n in (10, 20)]
    duels[0]["entries"][1]["speedup"]["high"] = 0.5
    text = call("export", write(results(*duels)), "--format", "markdown").stdout
    assert "b wins throughout" in text


def test_narrowing_looks_between_a_win_and_a_noisy_end():
    whole = race("particles", "--variant", "bitset,flag_skip", "--n", "10,1000", "--crossover=n")[1]
    planned = whole["duels"][:2]
    for played, leaders in zip(planned, ([0], [0, 1]), strict=True):
        for index, entry in enumerate(played["entries"]):
            entry["contender"] = index in leaders
            entry["behind_best"] = {"estimate": 1 + index / 10, "low": 1, "high": 1 + index / 2}
    write({**whole, "complete": False, "duels": planned}, "results.json")
    assert race("--resume")[1]["duels"][2]["params"]["n"] == 100
