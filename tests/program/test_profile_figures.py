"""The figures of `profile`, against arithmetic."""

from collections import OrderedDict
from pathlib import Path

import pytest
from driver import call, duel_file, entries, read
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

UNITS, CELLS, COUNTS = 4096, 512 * 512, 1_000_000
each_compiler = pytest.mark.parametrize("compiler", COMPILERS)


@each_compiler
@pytest.mark.parametrize("walk", ["watched", "global"])
def test_cold_fields_are_fetched_and_not_used(compiler, walk):
    found, said = profile(built("walks.c", compiler), walk, 3)
    unit = by_name(found["types"])["Unit"]
    assert (unit["bytes"], unit["accesses"], unit["misses"][0]) == (128, 2 * UNITS, UNITS)
    assert unit["line_use"] == 4 / 64
    assert unit["working_set_bytes"] == pytest.approx(64 * UNITS, rel=0.05)
    fields = by_name(unit["fields"])
    assert list(fields) == ["health", "armor", "name", "gold", "is_boss, team", "story"]
    assert [fields["health"][it] for it in ("accesses", "writes")] == [2 * UNITS, UNITS]
    unused = [it["unused_bytes"] / UNITS for it in fields.values()]
    if walk == "watched":
        assert unused == [0, 4, 56, 0, 0, 0]
    else:  # these start within a line, which then has the 3 bytes of padding of the unit before
        assert sum(unused) == pytest.approx(57, abs=0.1)
    assert (found["lines"][0]["line"], found["frames"]) == (line_of("walks.c", "heal"), 3)
    site = f"walks.c:{line_of('walks.c', 'units')}"
    assert found["allocations"][0]["name"] == (site if walk == "watched" else "world")
    assert "1. Unit has 128 bytes, and only 4 of them are hot." in said
    assert "ok in 1 trial" in call("check", "--add", "unit_layout.c", "--n", "9").stdout


@each_compiler
@pytest.mark.parametrize(("walk", "cells_for_each_miss"), [("rows", 16), ("columns", 1)])
def test_a_strided_walk_misses_at_every_step(compiler, walk, cells_for_each_miss):
    found, said = profile(built("walks.c", compiler), walk, 2)
    line = found["lines"][0]
    assert (line["line"], line["function"]) == (line_of("walks.c", "add up"), "add_up")
    assert line["accesses"] == CELLS
    assert line["misses"][0] == CELLS / cells_for_each_miss
    assert line["misses"][2] == 0
    assert line["line_use"] == cells_for_each_miss / 16
    assert found["working_set_bytes"] == pytest.approx(4 * CELLS, rel=0.05)
    assert found["untyped_share"] == 0
    assert found["types"][0]["name"] == "grid[] in main"
    assert ("Nothing here" if walk == "rows" else "steps of 2,048 bytes") in said


@pytest.mark.parametrize("line_bytes", [16, 64, 128, 1024])
def test_misses_equal_those_of_a_plain_model(line_bytes):
    """The array is within pages of its own, and no way is longer than a page."""
    state, reads = line_bytes, []
    for _ in range(3000):
        state = (state * 1664525 + 1013904223) % 2**32
        reads.append(state >> 16 >> (state >> 8) % 3 * 2)
    Path("reads.c").write_text(
        f"""_Alignas(4096) volatile char a[65536];
        int main() {{
            for (unsigned i = 0, state = {line_bytes}; i < 3000; i++) {{
                state = state * 1664525 + 1013904223;
                a[state >> 16 >> (state >> 8) % 3 * 2];
            }}
        }}"""
    )
    compile_with(ANY_COMPILER, "-O1", "reads.c")
    shapes = [(1024, 1), (4096, 3), (4096, 8)]  # the bytes of a way, and the ways
    caches = ",".join(f"L{i}={a * b}/{b}/{line_bytes}" for i, (a, b) in enumerate(shapes, 1))
    misses, sets = [0] * len(shapes), {}
    for address in reads:
        for level, (way_bytes, ways) in enumerate(shapes):
            held = sets.setdefault((level, address % way_bytes // line_bytes), OrderedDict())
            was_there = held.pop(address // line_bytes, False)
            held[address // line_bytes] = True
            if len(held) > ways:
                held.popitem(last=False)
            if was_there:
                break
            misses[level] += 1
    found, _ = profile("./a.out", options=("--caches", caches))
    assert by_name(found["allocations"])["a"]["misses"] == misses


@each_compiler
def test_zones_nest_and_frames_can_be_chosen(compiler):
    chosen = (*CACHES, "--frames", "4-6")
    found, _ = profile(built("walks.c", compiler), "zones", 9, options=chosen)
    zones = by_name(found["zones"])
    assert (found["first_frame"], found["frames"]) == (4, 3)
    assert zones["=inner <b>"]["accesses"] == pytest.approx(CELLS, abs=8)
    assert zones["outer"]["accesses"] == pytest.approx(5 * 2 * UNITS, abs=8)


def accesses_in(sharing):
    return {(it["field"] or it["data"], it["line"], it["writes"]) for it in sharing["accesses"]}


@each_compiler
def test_false_sharing(compiler):
    found, said = profile(built("threads.c", compiler), "false")
    (sharing,) = found["sharing"]
    assert (sharing["kind"], sharing["cache_lines"]) == ("false", 1)
    assert accesses_in(sharing) == {
        (it, line_of("threads.c", it), True) for it in ("hits", "kills")
    }
    assert len({it["thread"] for it in sharing["accesses"]}) == 2
    # A miss in each turn of 63 accesses, for as long as both threads run.
    assert COUNTS / 1000 < sharing["misses"] <= 4 * COUNTS / 63 + 9
    assert by_name(found["types"])["stats"]["accesses"] == 4 * COUNTS
    assert "1. False sharing in stats." in said


@each_compiler
def test_true_sharing(compiler):
    found, said = profile(built("threads.c", compiler), "true")
    (sharing,) = found["sharing"]
    assert sharing["kind"] == "true"
    assert accesses_in(sharing) == {("total", line_of("threads.c", "total"), True)}
    assert COUNTS / 1000 < sharing["misses"] <= 2 * COUNTS / 63 + 9
    assert "1. True sharing in total." in said


@each_compiler
def test_padded_counters_have_no_finding(compiler):
    found, _ = profile(built("threads.c", compiler), "padded")
    assert (found["sharing"], found["coherence_misses"], found["threads"]) == ([], 0, 3)
    assert by_name(found["allocations"])["padded"]["misses"][0] == 2
    assert found["findings"] == []


def test_threads_that_inherit_a_stack_do_not_fight():
    Path("jobs.c").write_text(
        """#include <pthread.h>
        static pthread_barrier_t both;
        static void *job(void *unused) {
            volatile char notes[32768];
            for (int i = 0; i < 32768; i += 8) notes[i] = 1;
            pthread_barrier_wait(&both);
            return 0;
        }
        int main(void) {
            pthread_t threads[2];
            pthread_barrier_init(&both, 0, 2);
            for (int round = 0; round < 50; round++) {
                for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, job, 0);
                for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
            }
        }"""
    )
    compile_with(ANY_COMPILER, "-O2", "-pthread", "jobs.c")
    assert profile("./a.out")[0]["sharing"] == []


def test_each_kind_of_sharing_has_its_own_count_of_lines():
    Path("both.c").write_text(
        """#include <pthread.h>
        static _Alignas(64) volatile long lines[3001][8];
        static pthread_barrier_t both;
        static void *job(void *own) {
            for (int round = 0; round < 10; round++) {
                for (int i = 0; i < 3000; i++) lines[i][0]++;
                for (int i = 0; i < 300000; i++) lines[3000][(long)own]++;
                pthread_barrier_wait(&both);
            }
            return 0;
        }
        int main(void) {
            pthread_t other;
            pthread_barrier_init(&both, 0, 2);
            pthread_create(&other, 0, job, (void *)1);
            job(0);
            return pthread_join(other, 0);
        }"""
    )
    compile_with(ANY_COMPILER, "-O2", "-pthread", "both.c")
    sharing = profile("./a.out")[0]["sharing"]
    assert {it["kind"]: it["cache_lines"] for it in sharing} == {"true": 3000, "false": 1}


def test_threads_that_wait_for_each_other_do_not_fight():
    found, _ = profile(built("threads.c"), "in turn")
    assert 99 <= found["coherence_misses"] < 500
    assert found["findings"] == []


@each_compiler
@pytest.mark.parametrize("level", ["-O2", "-O0"])
def test_containers_give_their_types(compiler, level):
    found, said = profile(built("containers.cpp", compiler, level))
    types = by_name(found["types"])
    names = [f"game::Item<{i}>" for i in range(2, 10)]
    for name in names + ["game::Actor"] + ["game::Item<1>"] * (level == "-O2"):
        used = {it["name"]: it["accesses"] for it in types[name]["fields"] if it["accesses"]}
        assert used == {"used": 1000}, name
    sites = {it["type"]: it["site"] for it in found["allocations"]}
    assert sites["game::Item<1>"]["line"] == line_of("containers.cpp", "vector")
    assert ("without optimisation" in said) == (level == "-O0")
    if level == "-O2":
        lines = {it["line"]: it for it in found["lines"] if it["file"] == "containers.cpp"}
        assert lines[line_of("containers.cpp", "library")]["misses"][0] == pytest.approx(
            1000, abs=4
        )
        assert found["untyped_share"] < 0.01


def test_a_folder_can_be_called_a_library():
    Path("vendor").mkdir()
    Path("vendor/lib.h").write_text(
        "static inline void bump(volatile int *at) { while (++*at < 9) {} }"
    )
    Path("use.c").write_text('#include "vendor/lib.h"\nint a; int main() { bump(&a); }')
    compile_with(ANY_COMPILER, "-O2", "use.c")
    for options, file in (((), "vendor/lib.h"), (("--library", "vendor"), "use.c")):
        assert profile("./a.out", options=options)[0]["lines"][0]["file"] == file


def test_analyze_charges_library_code_to_its_caller_too():
    source = """#include <algorithm>
        #include <vector>
        struct Most {
            std::vector<int> all;
            int most = 0;
            explicit Most(cd_duel *duel) : all(cd_size(duel)) {}
            void frame() { most = *std::max_element(all.begin(), all.end()); }
            void answer(cd_duel *duel) const { cd_answer(duel, "most", most); }
        };
        CD_CLASS(mine, most, Most);"""
    duel_file(source, "mine.cpp")
    call("analyze", "--add", "mine.cpp", "--n", "100k", *CACHES, "-o", "a.json")
    line = entries(read("a.json")["duels"][0])["most"]["cache"]["lines"][0]
    assert line["file"] == "mine.cpp"
    assert "std::max_element" in Path("mine.cpp").read_text().splitlines()[line["line"] - 1]


def test_two_types_from_one_line_have_a_row_each():
    Path("two.cpp").write_text(
        """#include <vector>
        struct World {
            std::vector<float> grid;
            std::vector<long> ids;
            World() : grid(9000), ids(3000) {}
        };
        int main() {
            World world;
            for (volatile float &it : world.grid) it = 1;
            for (volatile long &it : world.ids) it = 1;
        }"""
    )
    compile_with(ANY_COMPILER, "-O2", "two.cpp", cpp=True)
    rows = [it for it in profile("./a.out")[0]["allocations"] if it["name"] == "two.cpp:5"]
    assert sorted(it["bytes"] for it in rows) == [24000, 36000]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_blocks_keep_their_site_and_size_once_the_profiler_knows_their_callers(compiler):
    sizes = (24, 65535, 65536, 70000)
    calls = "".join(f"\n*(volatile char *)(kept = take({it})) = 1;" for it in sizes)
    Path("sites.c").write_text(
        f"""#include <stdlib.h>
        #include <unistd.h>
        void *volatile kept;
        __attribute__((noinline)) void *take(size_t bytes) {{ return kept = malloc(bytes); }}
        int main(void) {{ for (volatile int i = 0; i < 50; i++) {{ {calls}
            free(take(1));
            usleep(2000);
        }} }}"""
    )
    compile_with(compiler, "-O2", "sites.c")
    sites = by_name(profile("./a.out")[0]["allocations"])
    for line, size in enumerate(sizes, 6):
        site = sites[f"sites.c:{line}"]
        assert (site["blocks"], site["bytes"]) == (50, 50 * size)


def test_each_shared_access_has_its_own_offset():
    Path("pairs.c").write_text(
        """#include <pthread.h>
        static _Alignas(64) volatile long counts[4];
        static pthread_barrier_t start;
        static void *count(void *first) {
            pthread_barrier_wait(&start);
            for (int i = 0; i < 1000000; i++) {
                counts[(long)first + 1]++;
                counts[(long)first]++;
            }
            return 0;
        }
        int main(void) {
            pthread_t other;
            pthread_barrier_init(&start, 0, 2);
            pthread_create(&other, 0, count, (void *)2);
            count(0);
            pthread_join(other, 0);
        }"""
    )
    compile_with(ANY_COMPILER, "-O2", "-pthread", "pairs.c")
    (sharing,) = profile("./a.out")[0]["sharing"]
    found = {(it["thread"], it["line"], it["offset"]) for it in sharing["accesses"]}
    assert found <= {(0, 7, 8), (0, 8, 0), (1, 7, 24), (1, 8, 16)}
