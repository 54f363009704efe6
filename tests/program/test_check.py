"""Real variants pass verification, and wrong ones do not."""

import re
import shlex

import pytest
from driver import PLANTED, call, entries, patterns, race

WRONG = [
    ("entities", "skips_last", r"entity 0 has physics\.x = \S+, but \S+ in pointer"),
    ("particles", "toggles", r"live particle \d+ is"),
    ("manager", "keeps_duplicates", r"object \d+ (comes twice|has)"),
    ("manager", "reserves_zero", r"lookup \d+ has tag = 0, but \d+ in vector"),
    ("collision", "includes_radius", r"pair \d+,\d+ is there, but not in naive"),
    ("collision", "repeats_a_pair", r"pair \d+,\d+ comes twice"),
    ("collision", "ignores_capacity", r"a write past the pairs' capacity"),
    ("hotcold", "wrong_loot", r"the drop of component \d+ has type"),
    ("scenegraph", "shallow", r"the mesh of node \d+ has depth"),
    ("pool", "leaks_slots", r"object \d+ is missing"),
    ("history", "crosses_teleports", r"positions_at query \d+ has kind"),
    ("squads", "forgets_links", r"soldier \d+ has (position|destination)"),
]


@pytest.mark.parametrize("pattern", patterns().values(), ids=lambda pattern: pattern["name"])
def test_every_build_of_every_variant_equals_the_reference(pattern):
    lines = call("check", pattern["name"], "--seed", "2024").stdout.splitlines()[1:]
    lines = [line for line in lines if "thread safety was not checked" not in line]
    assert len(lines) == sum(len(variant["isas"]) for variant in pattern["variants"])
    assert all(re.search(" ok in |this processor lacks|not built: ", line) for line in lines)


def test_every_pattern_has_a_wrong_variant():
    assert {pattern for pattern, _, _ in WRONG} == set(patterns())


@pytest.mark.parametrize(("pattern", "variant", "finding"), WRONG)
def test_a_wrong_variant_is_caught_and_the_command_repeats_it(pattern, variant, finding):
    caught = call("check", pattern, "--variant", variant, program=PLANTED, status=1).stdout
    assert re.search(r"wrong answer in frame \d+: " + finding, caught)
    repeat = shlex.split(caught.split("To repeat it: cacheduel ")[1].splitlines()[0])
    assert call(*repeat, program=PLANTED, status=1).stdout.startswith(caught)


def test_a_variant_that_cuts_a_corner_which_the_duel_lacks_is_not_ranked():
    selectors = ("particles", "--n", "200", "--variant", "toggles,bitset")
    call("check", *selectors, program=PLANTED)
    _, results = race(*selectors, program=PLANTED, status=1)
    duel = results["duels"][0]
    assert entries(duel)["toggles"]["status"] == "failed"
    assert (duel["baseline"], duel["winner"], duel["contenders"]) == ("bitset", None, ["bitset"])


@pytest.mark.parametrize("rivals", ["", ",grid_list", ",wrong_when_large"])
def test_without_the_reference_other_variants_outvote_a_wrong_one(rivals):
    selectors = ("collision", "--n", "100k", "--variant", "wrong_when_large" + rivals)
    lines = call("check", *selectors, program=PLANTED, status=1).stdout.splitlines()
    assert re.search(r"wrong_when_large +failed: .* is missing, but (?!naive)", lines[1])
    assert all(" ok in " in line for line in lines[2:])


def test_a_variant_that_needs_a_missing_instruction_set_is_skipped():
    selectors = ("--n", "50", "--variant", "needs_avx2,grid_simd", "--isa", "portable")
    found = entries(race("collision", *selectors, program=PLANTED)[1]["duels"][0])
    assert found["needs_avx2"]["status"] == "skipped"
    assert found["needs_avx2"]["reason_kind"] == "unavailable"
    assert "avx2" in found["needs_avx2"]["reason"]
    assert (found["grid_simd"]["status"], found["grid_simd"]["isa"]) == ("ok", "portable")
