"""Sizes and ids that are powers of two cost no more than others, by simulated counts."""

import shutil
from pathlib import Path

import pytest
from driver import ROOT, call, patterns, read

# Few ways, so that fewer parallel arrays are enough to fight for a set.
CACHES = ("--caches", "L1=16K/4/64,L2=256K/8/64")


def analyses(*selectors):
    call("analyze", *selectors, *CACHES, "-o", "analysis.json")
    return [
        {entry["label"]: entry["cache"] for entry in duel["entries"] if entry["cache"]}
        for duel in read("analysis.json")["duels"]
    ]


def step_at_4096(pattern, variant, *selectors):
    """With narrow vectors, which come back to each line most often."""
    selectors = ("--n", "4000,4096", "--variant", variant, "--isa", "portable", *selectors)
    beside, at = analyses(pattern, *selectors)
    return (
        at[variant]["levels"][0]["misses_per_item"]
        / beside[variant]["levels"][0]["misses_per_item"]
    )


@pytest.mark.parametrize("pattern", patterns())
def test_a_tuned_variant_has_no_cliff_at_4096(pattern):
    tuned = next(it for it in patterns()[pattern]["variants"] if it["kind"] == "tuned")
    assert step_at_4096(pattern, tuned["name"]) < 1.1


def test_without_its_stagger_it_would_have_one():
    shutil.copytree(ROOT / "variants/entities", "copy")
    source = Path("copy/soa_simd.c")
    text = source.read_text().replace("cd_staggered_stride", "")
    source.write_text(text.replace("entities, soa_simd", "entities, unstaggered"))
    assert step_at_4096("entities", "unstaggered", "--add", source) > 1.5


def test_strided_ids_lengthen_no_lookup():
    selectors = ("--n", "1024", "--scenario", "find,churn", "--set", "ids=random,strided")
    find, strided_find, churn, strided_churn = analyses("manager", *selectors)
    for random, strided in ((find, strided_find), (churn, strided_churn)):
        assert {"hash", "vector_hash", "packed_map", "packed_simd"} <= set(random)
        for label in set(random) - {"vector", "sorted_vector", "sorted_pooled"}:
            assert strided[label]["accesses_per_frame"] < 1.25 * random[label]["accesses_per_frame"]
