"""The sentence that says why one variant beats another."""

import re
from pathlib import Path

import pytest
from driver import ROOT, call, entries, is_sanitized, read, write
from invented import interval, samples
from markup import report, text_of

# Small, so that small scenes are past them.
CACHES = ("--caches", "L1=32K/8,L2=128K/8,L3=512K/16")
UNUSED_BYTES = ("hotcold", "--n", "30k", "--variant", "fat,split_parallel")
FEWER_INSTRUCTIONS = ("hotcold", "--n", "1k", "--variant", "split_parallel,soa_simd")


def one_line(text):
    return " ".join(text.split())


def explain(*selectors):
    return one_line(call("analyze", *selectors, *CACHES, "-o", "analysis.json").stdout)


def explain_times(selectors, times, **options):
    """Analyses a real run whose times were replaced, so that no clock decides the test."""
    call("run", *selectors, *CACHES, "-o", "run.json")
    results = read("run.json")
    (duel,) = results["duels"]
    duel.update(spoiled=False, warnings=[])
    for label, entry in entries(duel).items():
        ns = times[label]
        behind = ns / min(times.values())
        entry.update(
            ns_per_frame=ns,
            speedup=interval(times[duel["baseline"]] / ns),
            behind_best=interval(behind),
            contender=behind == 1,
            samples=samples(ns),
        )
    return one_line(call("analyze", "--into", write(results), **options).stdout)


@pytest.mark.parametrize(
    ("selectors", "cause"),
    [
        (
            ("entities", "--n", "30k", "--variant", "pointer,contiguous"),
            "pointer waits for scattered cache misses that reach memory",
        ),
        (
            ("entities", "--n", "30k", "--variant", "virtual_list,pointer"),
            r"virtual_list has only \d\d% of the cache misses, but each waits for the last",
        ),
        (
            ("particles", "--n", "10k", "--set", "active=0.5", "--variant", "flag_skip,bitset"),
            "flag_skip has branches that are hard to predict",
        ),
        (FEWER_INSTRUCTIONS, "it goes through the same bytes in fewer instructions"),
        (UNUSED_BYTES, "fat fetches bytes that it does not use"),
    ],
)
def test_the_well_known_causes_are_found(selectors, cause):
    slower, faster = selectors[-1].split(",")
    said = explain(*selectors)
    assert re.search(f"{faster} should be faster than {slower} because {cause}", said), said
    assert "(simulated)" in said


def test_a_variant_does_not_beat_itself():
    assert "should be faster" not in explain("hotcold", "--n", "30k", "--variant", "fat,fat")


def test_a_few_long_frames_count_the_same_instructions_as_many_short_ones():
    explain("hotcold", "--n", "20k,200k", "--variant", "fat")
    short, long = (duel["entries"][0]["cache"] for duel in read("analysis.json")["duels"])
    assert short["accesses_per_frame"] < 250_000 < long["accesses_per_frame"]
    assert long["instructions_per_frame"] == pytest.approx(
        10 * short["instructions_per_frame"], rel=0.02
    )


def test_a_measured_gap_gets_its_cause_and_the_text_of_the_line_to_blame():
    said = explain_times(UNUSED_BYTES, {"fat": 180e3, "split_parallel": 60e3})
    sentence = (
        "split_parallel is 3.0× faster than fat because fat fetches bytes that it does not use"
    )
    assert sentence in said
    line = int(re.search(r"fat\.c:(\d+)", said[said.index(sentence) :])[1])
    source = (ROOT / "variants/hotcold/fat.c").read_text().splitlines()[line - 1].strip()
    assert source in said
    found = entries(read("edited.json")["duels"][0])
    assert found["fat"]["causes"] == {"split_parallel": "unused_bytes"}
    assert not found["split_parallel"]["causes"]
    assert all(text in one_line(text_of(report("edited.json"))) for text in (sentence, source))


def test_a_gap_that_the_figures_contradict_gets_no_cause():
    said = explain_times(UNUSED_BYTES, {"fat": 20e3, "split_parallel": 60e3})
    assert "fat is 3.0× faster than split_parallel. The cause cannot be told" in said
    assert entries(read("edited.json")["duels"][0])["split_parallel"]["causes"] == {"fat": None}


@pytest.mark.skipif(is_sanitized(), reason="the sanitizer has an allocator of its own")
def test_time_in_a_library_is_a_cause_of_its_own():
    # The allocator's share is sampled. Of so long a frame, even a quarter outweighs the misses.
    said = explain_times(
        ("pool", "--n", "2k", "--set", "lifetime=1", "--variant", "malloc,free_list"),
        {"malloc": 90e3, "free_list": 70e3},
    )
    assert re.search(
        r"because malloc spends \d\d% of its time in the allocator \(measured\)", said
    ), said
    found = entries(read("edited.json")["duels"][0])
    assert found["malloc"]["causes"] == {"free_list": "library_code"}
    assert "the trace does not see" in found["malloc"]["cache"]["unmeasured"]["instructions"]
    assert found["free_list"]["cache"]["library_share"] < 0.1


def test_instructions_are_counted_with_no_other_program_at_hand():
    times = {"split_parallel": 3e3, "soa_simd": 1e3}
    explain_times(FEWER_INSTRUCTIONS, times, env={"PATH": str(Path.cwd())})
    assert entries(read("edited.json")["duels"][0])["split_parallel"]["causes"] == {
        "soa_simd": "instructions"
    }
