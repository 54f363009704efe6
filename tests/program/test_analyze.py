"""`analyze`, on real variants whose layout says what it must find."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from driver import (
    BUILD,
    CACHEDUEL,
    PLANTED,
    ROOT,
    call,
    entries,
    is_sanitized,
    own_variants,
    patterns,
    read,
)

CACHES = ("--caches", "L1=32K/8/64,L2=256K/8/64,L3=2M/16/64")


def analyze(*selectors, **options):
    call("analyze", *selectors, "-o", "analysis.json", **options)
    return read("analysis.json")["duels"]


def caches(*selectors, **options):
    duel = analyze(*selectors, *CACHES, **options)[0]
    return {label: entry["cache"] for label, entry in entries(duel).items()}


def near(value):
    return pytest.approx(value, rel=0.01)


def test_a_fat_struct_wastes_what_a_split_one_uses():
    found = caches("hotcold", "--n", "50k", "--set", "cold_rate=0")
    fat, split = found["fat"], found["split_parallel"]
    assert [level["misses_per_item"] for level in fat["levels"]] == near([1, 1, 1])
    assert [level["misses_per_item"] for level in split["levels"]] == near([0.25, 0.25, 0])
    assert (fat["line_utilization"], split["line_utilization"]) == near((16 / 64, 1))
    assert (fat["working_set_bytes"], split["working_set_bytes"]) == near((50e3 * 64, 50e3 * 16))
    assert fat["levels"][0]["streamed"] == near(50e3)
    assert fat["written_share"] == near(1)
    assert not fat["partial"]
    assert set(fat["picture"]["close_up"]) == {"ffff" + "0" * 12, "0" * 16}
    assert set(split["picture"]["close_up"]) == {"f" * 16}


def test_misses_are_put_down_to_their_phase_and_source_line():
    cache = caches("particles", "--n", "20k", "--set", "active=0.1")["flag_skip"]
    phases = {phase["name"]: phase["misses_per_frame"][0] for phase in cache["phases"]}
    assert phases["advance"] == near(20e3 * 28 / 64)
    assert phases["switch"] < 50
    worst = cache["lines"][0]
    source = (ROOT / "variants/particles" / worst["file"]).read_text().splitlines()
    assert "slots[id].live)" in source[worst["line"] - 1]
    assert worst["function"] == "advance"


def test_the_heap_decides_whether_pointers_are_streamed():
    duels = analyze(
        *("entities", "--n", "20k", "--variant", "virtual_list", "--set", "heap=fresh,shuffled"),
        *CACHES,
    )
    fresh, shuffled = (duel["entries"][0]["cache"]["levels"][0] for duel in duels)
    assert fresh["scattered"] < 0.02 * fresh["misses_per_frame"]
    assert shuffled["scattered"] > 0.98 * shuffled["misses_per_frame"]


def test_software_prefetches_and_pure_reads_are_recognised():
    found = caches("manager", "--scenario", "find", "--n", "20k", "--variant", "hash,packed_simd")
    plain, tuned = (cache["levels"][0] for cache in found.values())
    assert plain["software_prefetched"] == 0
    assert tuned["software_prefetched"] > 0.9 * tuned["scattered"]
    assert found["hash"]["written_share"] < 0.1


def test_cold_frames_miss_every_level():
    cache = caches("entities", "--n", "400", "--set", "cache=cold")["inline"]
    assert [level["compulsory"] for level in cache["levels"]] == pytest.approx([300] * 3, abs=3)


@pytest.mark.parametrize("pattern", patterns())
def test_figures_add_up_and_do_not_depend_on_the_run(pattern):
    first = caches(pattern, "--n", "1500", "--variant", ",".join(own_variants(pattern)))
    first = {label: cache for label, cache in first.items() if label != "slot_map"}
    reversed_order = ",".join(reversed(first))
    second = caches(pattern, "--n", "1500", "--variant", reversed_order, env={"PAD": "x" * 1234})
    for label, cache in first.items():
        # Chains are followed by the low halves of pointers, which a key can equal by chance.
        for level, again in zip(cache["levels"], second[label]["levels"], strict=True):
            assert again == {**level, "chained": pytest.approx(level["chained"], abs=1)}, label
            again["chained"] = level["chained"]
        # The time in libraries is measured, and a large share of it withholds the instructions.
        varying = {"library_share", "library", "partial", "unseen", "unmeasured"}
        if cache["library"] or second[label]["library"]:
            varying |= {f"{it}_per_frame" for it in ("instructions", "mispredictions", "atomics")}
        assert {key for key in cache if cache[key] != second[label][key]} <= varying, label
        assert cache["repeatable"]
        assert cache["accesses_per_frame"] > 100
        assert cache["partial"] or cache["touched_bytes_per_frame"] >= 4 * 32 * 1024
        for i, level in enumerate(cache["levels"]):
            total = pytest.approx(level["misses_per_frame"], rel=1e-5)
            assert level["streamed"] + level["scattered"] == total
            assert level["compulsory"] + level["capacity"] + level["conflict"] == total
            assert sum(phase["misses_per_frame"][i] for phase in cache["phases"]) == total
        curve = cache["curve"]["misses_per_frame"]
        assert curve == sorted(curve, reverse=True)


def test_a_trace_is_warm_and_may_start_with_idle_frames():
    rows = [f"{frame},{unit},{unit},0" for frame in range(99) for unit in range(1 + frame // 9)]
    Path("trace.csv").write_text("\n".join(rows))
    cache = caches("collision", "--trace", "trace.csv", "--variant", "naive")["naive"]
    assert (cache["frames"], cache["levels"][0]["misses_per_frame"]) == (99, 0)


def test_what_the_tracing_cannot_follow_is_marked():
    selectors = ("particles", "--n", "5k", "--set", "churn=0.5", "--variant", "sorts_aside")
    cache = caches(*selectors, program=PLANTED)["sorts_aside"]
    assert (cache["partial"], cache["repeatable"]) == (True, False)
    assert "libc.so.6" in cache["unseen"][-1]
    assert "partial" in call("export", "analysis.json", "--format", "markdown").stdout


def test_a_hot_set_that_just_fills_l1_is_partial():
    selectors = ("collision", "--scenario", "clustered", "--n", "4k", "--variant", "naive")
    cache = caches(*selectors)["naive"]
    assert cache["touched_bytes_per_frame"] > 4 * 32 * 1024
    assert "size of L1" in cache["unseen"][0]


def test_a_wrong_variant_is_not_analysed():
    duel = analyze("particles", "--n", "99", "--variant", "toggles", program=PLANTED, status=1)[0]
    assert (duel["entries"][0]["status"], duel["entries"][0]["cache"]) == ("failed", None)


def test_threads_are_skipped_with_a_reason():
    duel = analyze("squads", "--n", "500", "--set", "threads=2")[0]
    assert all(entry["status"] == "skipped" for entry in duel["entries"])


def test_another_machine_is_simulated_in_its_own_geometry():
    selectors = ("hotcold", "--n", "20k", "--variant", "split_parallel", "--set", "cold_rate=0")
    duel = analyze(*selectors, "--caches", "L1=48K/12/128,L2=30M/12", "--tlb", "16/16/16K")[0]
    inner, outer = duel["cache_model"]["levels"]
    assert (inner["sets"], outer["sets"], outer["assumed"]) == (32, 40960, True)
    cache = duel["entries"][0]["cache"]
    assert cache["levels"][0]["misses_per_item"] == near(16 / 128)
    assert cache["tlb"]["misses_per_frame"] == pytest.approx(20, abs=4)

    duel = analyze(*selectors, "--topology", ROOT / "tests/data/hybrid.xml")[0]
    described = [cache["bytes"] for cache in read("analysis.json")["machine"]["caches"]]
    assert [level["bytes"] for level in duel["cache_model"]["levels"]] == described
    assert "/hybrid.xml --preset" in duel["command"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--topology", "bad.xml"), "bad.xml"),
        (("--topology", "absent.xml"), "absent.xml"),
        (("--caches", "L1=1K/32"), "no cache can have"),
        (("--tlb", "64/128"), "ENTRIES[/WAYS[/PAGE]]"),
        (("--tlb", "64/4/5K"), "ENTRIES[/WAYS[/PAGE]]"),
    ],
)
def test_a_bad_machine_is_an_error(options, complaint):
    Path("bad.xml").write_text("<topology>")
    assert complaint in call("analyze", *options, "-o", "out.json", status=2).stderr
    assert not Path("out.json").exists()


def test_a_missing_traced_module_is_named():
    alone = shutil.copy(CACHEDUEL, "cacheduel")
    done = call("analyze", "pool", "-o", "out.json", program=Path(alone).resolve(), status=1)
    assert "cacheduel-traced.so" in done.stderr


@pytest.mark.skipif(not (BUILD / "tests/callgrind-driver").exists(), reason="no Valgrind")
def test_l1_misses_agree_with_callgrind():
    if is_sanitized():
        pytest.skip("Valgrind cannot run a sanitizer")
    script = ROOT / "scripts/lib/crosscheck.py"
    selectors = ("entities", "particles", "pool", "history", "--n", "6k")
    report = subprocess.check_output([sys.executable, script, BUILD, *selectors], text=True)
    assert report.count(" agrees\n") >= 19
