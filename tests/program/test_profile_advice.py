"""The first finding is the cure that works, and it is gone once the cure is applied."""

import os
import re
import shutil
from itertools import cycle
from pathlib import Path

import pytest
from driver import DATA, call
from profiling import ANY_COMPILER, CACHES, compile_with, profile

PROGRAMS = {it.stem: it for it in sorted((DATA / "cures").glob("*-*"))}
HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")
WORDS = {
    "swap_loops-terrain": r"cell is walked .* steps of 9,600 bytes.* frame\(\).* Swap the loops",
    "swap_loops-histogram": r"samples\[\] is walked .* 5,600 bytes.* Swap the loops",
    "pad_rows-bars": r"canvas\[\] has conflict .* 4,096 bytes.* draw_bar\(\).* to 4,160 bytes",
    "reorder-accounts": r"Put (?=.*gold)(?=.*trades)(?=.*limit).* that order.* 32 of its 584",
    "reorder-actors": r"Put (?!.*vtable)(?=.*timer)(?=.*period).*cacheduel race",
    "split-sparks": r"spark has 92 bytes, and only 12 .*cacheduel layout spark_layout.c",
    "keep_out_of_line-events": r"Keep Chat out of line",
    "keep_out_of_line-packets": r"Keep snapshot out of line",
    "pool_blocks-timers": r"pool_blocks-timers.c:\d+ have 24 bytes.*cacheduel try -- ./before",
    "huge_pages-positions": r"Put the 256 MiB from .*MADV_HUGEPAGE.*cacheduel try",
    "pad_apart-settings": r"False sharing in server\.\w+ and server\.\w+\.",
    "copy_for_each_thread-ring": r"True sharing in ring\.\w+ and ring\.\w+\.",
}


def profile_of(name, *flags, compiler=ANY_COMPILER, frames=3, options=(), **how):
    source = PROGRAMS[name]
    is_cpp = source.suffix == ".cpp"
    compile_with(compiler, "-O2", "-pthread", *["-std=c++17"] * is_cpp, *flags, source, cpp=is_cpp)
    found, said = profile("./a.out", frames, options=(*CACHES, *options), **how)
    return found, " ".join(said.split())


def cures_in(found):
    return [it["cure"] for it in found["findings"]]


@pytest.mark.parametrize(("name", "compiler"), zip(PROGRAMS, cycle(("gcc", "clang"))))
def test_the_first_finding_is_the_cure_and_the_cure_ends_it(name, compiler):
    """The two programs of a cure take a compiler each."""
    cure = name.split("-")[0]
    compiler = compiler if shutil.which(compiler) else ANY_COMPILER
    if cure == "huge_pages" and HUGE_PAGES.exists() and "[always]" in HUGE_PAGES.read_text():
        pytest.skip("this system gives huge pages unasked")
    has_threads = "two_threads.h" in PROGRAMS[name].read_text()
    if has_threads and len(os.sched_getaffinity(0)) < 2:
        pytest.skip("one CPU")
    # On a busy machine, two threads run at once only in some frames.
    found, said = profile_of(name, compiler=compiler, frames=10 if has_threads else 3)
    first, *others = found["findings"]
    assert first["cure"] == cure
    assert first["misses_after"] < first["misses"] / 2
    assert 0.03 <= first["most_gain"] <= 1
    assert first["allocation"] not in {it["allocation"] for it in others}
    if cure in ("reorder", "split"):
        assert first["place"]["line"] == found["lines"][0]["line"]
    assert re.search(WORDS.get(name, "cacheduel (race|try)"), said)
    assert cure not in cures_in(profile_of(name, "-DCURED", compiler=compiler)[0])


def test_a_program_without_a_fault_is_told_so():
    found, said = profile_of("split-sparks", "-DCURED")
    assert (found["findings"], "Nothing here is worth changing." in said) == ([], True)


def test_a_gain_is_a_share_of_the_measured_frame():
    """The same misses are worth nothing in a frame that does far more arithmetic."""
    Path("slow.c").write_text(
        f"""#define frame quick_frame
        #define main quick_main
        #include "{PROGRAMS["split-sparks"]}"
        #undef main
        int main(void) {{
            set_up();
            for (volatile uint64_t frames = 0, x = 0; frames < 8; frames++) {{
                uint64_t value = x + quick_frame();
                for (long i = 0; i < 60000000; i++) value = mix(value);
                x = value;
                CD_FRAME();
            }}
        }}"""
    )
    compile_with(ANY_COMPILER, "-O2", "slow.c")
    found, said = profile("./a.out", options=(*CACHES, "--frames", "2-3"))
    assert found["types"][0]["name"] == "spark"
    assert found["findings"] == []
    assert "little to gain" in said


def compile_terrain_with_loop(frames, body):
    Path("uneven.c").write_text(
        f"""#define main steady_main
        #include "{PROGRAMS["swap_loops-terrain"]}"
        #undef main
        int main(void) {{
            set_up();
            for (volatile uint64_t i = 0, x = 0; i < {frames}; i++) {{
                {body}
                CD_FRAME();
            }}
        }}"""
    )
    compile_with(ANY_COMPILER, "-O2", "uneven.c")


@pytest.mark.parametrize(
    ("when", "frames"), [("i == 300", "298-300"), ("i == 300", "300-300"), ("i > 294", "298-300")]
)
def test_work_that_only_the_chosen_frames_have_gets_its_advice(when, frames):
    """A hitch, that frame alone, and a battle: the frames that are timed only do arithmetic."""
    compile_terrain_with_loop(
        304,
        f"""uint64_t value = x + ({when} ? frame() : 0);
        for (long k = 0; k < 1000000; k++) value = mix(value);
        x = value;""",
    )
    found, said = profile("./a.out", options=(*CACHES, "--frames", frames))
    assert cures_in(found) == ["swap_loops"]
    assert found["findings"][0]["most_gain"] > 0.2
    assert "little to gain" not in " ".join(said.split())


def test_light_frames_give_no_verdict_on_heavy_ones():
    """No default window reaches the battle."""
    compile_terrain_with_loop(
        240,
        """x += i > 160 ? frame() + frame() + frame() : 0;
        for (long k = 0; k < 200000; k++) x = mix(x);""",
    )
    said = " ".join(profile("./a.out", options=CACHES)[1].split())
    assert "cannot say how much there is to gain" in said
    assert "little to gain" not in said
    assert "worth changing" not in said
    said = " ".join(profile("./a.out", options=(*CACHES, "--frames", "200-202"))[1].split())
    assert re.search(r"A traced frame takes roughly .* \(measured on the frames around it\)", said)
    assert "Swap the loops" in said


@pytest.mark.parametrize("name", ["reorder-accounts", "swap_loops-terrain"])
def test_misses_that_overlap_are_not_taken_for_extra_work(name):
    found, _ = profile_of(name, frames=30, options=("--frames", "3-5"))
    assert found["time"]["extra_seconds"] is None


def test_huge_pages_are_not_advised_to_an_allocator_that_has_them():
    tuned = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    assert cures_in(profile_of("huge_pages-positions", env=tuned)[0]) == []


def test_loading_gets_no_advice():
    found, _ = profile_of("swap_loops-terrain", "-DCURED", frames=1)
    assert found["replayed_accesses"] > 100_000
    assert cures_in(found) == []


@pytest.mark.parametrize(
    ("name", "kind"),
    [("prefetch-messages", "misses that nothing prefetches"), ("huge_pages-paths", "TLB misses")],
)
def test_the_gate_notices_a_lost_cure_that_changes_no_miss(name, kind):
    profile_of(name, "-DCURED", output="cured.json")
    profile_of(name, output="lost.json")
    said = call("compare", "cured.json", "lost.json", "--fail-on-misses", "5", status=1).stdout
    assert [it for it in said.splitlines() if "REGRESSION" in it and kind not in it] == []
    call("compare", "lost.json", "cured.json", "--fail-on-misses", "5")
