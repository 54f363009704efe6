"""The callers, zones and frames of a profile."""

import re
import shutil
from pathlib import Path

import pytest
from driver import call
from profiling import (
    ANY_COMPILER,
    CACHES,
    COMPILERS,
    built,
    by_name,
    compile_with,
    line_of,
    profile,
)

LINES = 8192
each_compiler = pytest.mark.parametrize("compiler", COMPILERS)


def misses_by_path(found):
    """Inclusive, by the functions on the way."""
    misses, path = {}, []
    for row in found["calls"]:
        path[row["depth"] :] = [row["function"]]
        misses[" ".join(path)] = misses.get(" ".join(path), 0) + row["misses"][0]
    return misses


def about(misses):
    return pytest.approx(misses, abs=24)


def follow(way, compiler=ANY_COMPILER, frames=4, chosen=()):
    return profile(built("calls.cpp", compiler), way, frames, options=(*CACHES, *chosen))


@each_compiler
def test_a_spike_is_named_with_its_callers(compiler):
    found, said = follow("spike", compiler, 100)
    series, worst = found["series"], found["worst_frame"]
    assert series["frames"] == list(range(1, 101))
    assert [it > 2 * LINES for it in series["misses"]] == [it == 57 for it in series["frames"]]
    assert worst["first_frame"] == 57
    calls = misses_by_path(worst)
    assert calls["main add_unit rehash walk"] == about(7 * LINES)
    assert calls["main load rehash"] == about(LINES / 8)
    assert calls["main"] == about(worst["misses"][0])
    assert misses_by_path(found)["main add_unit"] == about(7 * LINES / 100)
    said = " ".join(said.split())
    assert "frame 57 has 58," in said
    assert "are in walk() and what it calls. It is called by rehash() at" in said
    assert f"called by add_unit() at calls.cpp:{line_of('calls.cpp', 'add unit')}" in said


def test_folded_stacks_add_up_to_the_misses():
    found, _ = follow("spike", frames=60)
    stacks = {}
    for line in call("export", "p.json", "--format", "folded").stdout.splitlines():
        stack, misses = line.rsplit(" ", 1)
        stacks[stack] = stacks.get(stack, 0) + int(misses)
    assert stacks["main;add_unit;rehash;walk"] == about(7 * LINES)
    assert sum(stacks.values()) == about(60 * found["misses"][0])


@pytest.mark.skipif(not shutil.which("callgrind_annotate"), reason="no callgrind_annotate")
@pytest.mark.parametrize(
    ("program", "caller", "misses"),
    [(("calls.cpp", "spike", 60), "add_unit", 7 * LINES), (("types.cpp",), "steer", 3 * LINES)],
)
def test_callgrinds_reader_finds_the_inclusive_misses(program, caller, misses):
    profile(built(program[0]), *program[1:])
    Path("callgrind.out").write_text(call("export", "p.json", "--format", "callgrind").stdout)
    options = ("--show=L1miss", "--auto=no", "--inclusive=yes", "--threshold=100")
    done = call(*options, "callgrind.out", program="callgrind_annotate")
    figure = re.search(rf"^ *([\d,]+) .*:{caller}$", done.stdout, re.MULTILINE)[1]
    assert int(figure.replace(",", "")) == about(misses)
    assert not done.stderr


@each_compiler
def test_recursion_adds_no_levels(compiler):
    found, said = follow("recursion", compiler)
    calls = misses_by_path(found)
    assert calls["main descend"] == pytest.approx(found["misses"][0], rel=0.001)
    assert max(it["depth"] for it in found["calls"] if not it["inlined"]) <= 2
    assert found["worst_frame"] is None
    assert "Heavy" not in said


@each_compiler
def test_a_callback_counts_for_the_call_of_the_library(compiler):
    found, _ = follow("callback", compiler)
    assert misses_by_path(found)["main compare"] == about(LINES)
    assert found["calls"][0]["line"] == line_of("calls.cpp", "callback")


@each_compiler
@pytest.mark.parametrize("chosen", [(), ("--frames", "40-43")])
@pytest.mark.parametrize(
    ("way", "walker"), [("longjmp", "main jump walk"), ("throw", "main catch_it walk")]
)
def test_a_zone_ends_when_its_function_is_left(compiler, way, walker, chosen):
    found, _ = follow(way, compiler, 43, chosen)
    zones = {name: it["misses"][0] for name, it in by_name(found["zones"]).items()}
    assert (zones["game"], zones["script"]) == (about(LINES), about(LINES / 8))
    assert misses_by_path(found)[walker] == about(LINES + LINES / 8 * (way == "longjmp"))


@each_compiler
@pytest.mark.parametrize("chosen", [(), ("--frames", "40-43")])
def test_each_fiber_has_its_own_zones(compiler, chosen):
    zones = by_name(follow("fibers", compiler, 43, chosen)[0]["zones"])
    assert zones["paths"]["misses"][0] == about(LINES)
    assert zones["script"]["misses"][0] == about(LINES / 8)


COROUTINE = """#include <cacheduel/profile.h>
    #include <coroutine>
    volatile char memory[3 << 20];
    struct Task {
        struct promise_type {
            using Handle = std::coroutine_handle<promise_type>;
            Task get_return_object() { return {Handle::from_promise(*this)}; }
            std::suspend_never initial_suspend() { return {}; }
            std::suspend_always final_suspend() noexcept { return {}; }
            void unhandled_exception() {}
            void return_void() {}
        };
        std::coroutine_handle<> handle;
    };
    __attribute__((noinline)) void walk(int part, int lines) {
        for (int i = 0; i < lines; i++) memory[(part << 20) + 64 * i] = 1;
    }
    Task think() {
        for (;;) {
            {
                CD_ZONE("think");
                co_await std::suspend_always{};
                walk(0, 8000);
                for (int i = 0; i < 2000; i++) memory[(2 << 20) + 64 * i] = 1;
            }
            walk(1, 1000);
        }
    }
    int main() {
        Task task = think();
        for (int frame = 0; frame < 5; frame++) {
            CD_ZONE("game");
            task.handle.resume();
            walk(1, 4000);
            CD_FRAME();
        }
    }"""


@each_compiler
def test_a_coroutine_takes_its_zone_with_it(compiler):
    Path("think.cpp").write_text(COROUTINE)
    compile_with(compiler, "-O2", "-std=c++20", "think.cpp", cpp=True)
    zones = by_name(profile("./a.out")[0]["zones"])
    assert (zones["think"]["misses"][0], zones["game"]["misses"][0]) == (about(10000), about(5000))


def test_threads_have_their_names():
    found, _ = follow("thread")
    assert found["thread_names"] == ["calls", "=worker <1>"]
    assert misses_by_path(found)["work"] == pytest.approx(LINES, rel=0.01)


GAME = """#include <cacheduel/profile.h>
    #include <stdlib.h>
    static unsigned next[1 << 22];
    volatile unsigned sink;
    __attribute__((noinline)) void chase(unsigned steps) {
        for (unsigned at = sink; steps--; sink = at) at = next[at];
    }
    __attribute__((noinline)) void compute(unsigned steps) {
        double x = sink;
        while (steps--) x = 1 / (x + 1.5);
        sink = x;
    }
    int main(int count, char **words) {
        for (unsigned i = 0; i < 1 << 22; i++) next[i] = (i * 1664525 + 1013904223) % (1 << 22);
        for (int frame = 0; frame <= atoi(words[1]); frame++) {
            chase(atoi(words[2]));
            compute(atoi(words[3]));
            CD_FRAME();
        }
    }"""


def play(*arguments, chosen=()):
    Path("game.c").write_text(GAME)
    compile_with(ANY_COMPILER, "-O2", "game.c")
    found, said = profile("./a.out", *arguments, options=(*CACHES, *chosen))
    return found, " ".join(said.split())


def test_time_is_measured_only_in_frames_that_are_not_traced():
    found, said = play(150, 10, 1000000, chosen=("--frames", "3-5"))
    series = found["series"]
    assert [it is not None for it in series["misses"][:8]] == [i in (3, 4, 5) for i in range(1, 9)]
    assert [it is not None for it in series["seconds"][:8]] == [i in (1, 7, 8) for i in range(1, 9)]
    assert found["time"]["frames"] == len(series["frames"]) - 5
    assert by_name(found["functions"])["compute"]["time_share"] > 0.9
    assert "there is little to gain" in said


def test_a_program_that_waits_for_memory_is_told_so():
    found, said = play(30, 100000, 10, chosen=("--frames", "10-14"))
    assert found["time"]["most_memory_share"] > 0.2
    assert "of the CPU time goes to waiting for memory" in said
    assert "little to gain" not in said


def test_a_run_that_is_all_traced_has_no_time():
    found, said = play(5, 10, 10)
    assert (found["time"]["seconds"], found["time"]["memory_share"]) == (None, None)
    assert found["time"]["unmeasured"] in said
    assert {it["time_share"] for it in found["functions"]} == {None}


def test_a_long_game_is_traced_in_windows():
    Path("long.c").write_text(
        """#include <cacheduel/profile.h>
        volatile char memory[4096];
        int main(void) {
            for (int frame = 0; frame <= 70; frame++) {
                for (long i = 0; i < (frame <= 16 ? 400000 : 1000); i++) memory[i * 67 % 4096] = 1;
                CD_FRAME();
            }
        }"""
    )
    compile_with(ANY_COMPILER, "-O1", "long.c")
    found, said = profile("./a.out")
    assert found["windows"] == [{"first": 1, "last": 16}, {"first": 64, "last": 70}]
    assert found["frames"] == 23
    assert "frames 1 to 16 and 64 to 70" in " ".join(said.split())


def test_a_very_long_series_is_thinned_and_keeps_its_spike():
    found, _ = follow("spike", frames=70000, chosen=("--frames", "50-60"))
    series = found["series"]
    assert 10000 < len(series["frames"]) <= 1 << 15
    assert series["misses"][series["frames"].index(57)] > 7 * LINES


def test_a_function_that_the_compiler_split_does_not_call_itself():
    Path("split.c").write_text(
        """volatile char memory[1 << 20];
        void touch(int lines) {
            if (lines < 2) return;
            for (int i = 0; i < lines; i++)
                memory[64 * i] = memory[64 * i + 1] * memory[64 * i + 2];
            __builtin_printf("%d %d %d\\n", memory[3], memory[4], memory[5]);
            __builtin_puts("done");
        }
        int main(int count, char **words) { touch(count), touch(5000 * count), touch(count); }"""
    )
    compile_with("gcc", "-O2", "split.c")
    found, _ = profile("./a.out")
    assert "touch.part.0" in call("a.out", program="nm").stdout
    assert set(misses_by_path(found)) == {"main", "main touch"}
