"""The user's compilers and flags: --cflags, CC and --toolchain."""

import os
import shutil
from pathlib import Path

import pytest
from driver import DATA, call, duel_file, edited_starter, entries, race, read, write
from invented import duel, results

CC = os.environ.get("CC", "cc")
COMPILERS = [name for name in ("gcc", "clang") if shutil.which(name)]
REPORTER = """
#if defined(__FAST_MATH__)
#define MATH "fast"
#else
#define MATH "exact"
#endif
#if defined(__OPTIMIZE_SIZE__)
#define GOAL "size"
#else
#define GOAL "speed"
#endif
static void frame(void *state, struct cd_duel *duel) { for (volatile int i = 0; i < 99; i++) {} }
CD_CASE(flags, a, .frame = frame, .summary = MATH " " GOAL);
"""


def built(*options, **settings):
    return race("--add", duel_file(REPORTER), "--n", "1", *options, **settings)[1]["duels"][0][
        "entries"
    ]


def test_the_users_flags_win_and_the_results_say_so():
    (usual,) = built()
    assert (usual["summary"], usual["toolchain"]) == ("exact speed", None)
    assert usual["compiler"].split()[0] in ("gcc", "clang")
    (entry,) = built("--cflags", "-Os -ffast-math -I /secret -DKEY=secret")
    assert entry["summary"] == "fast size"
    assert entry["flags"].endswith(" -Os -ffast-math")
    assert "-O3" not in entry["flags"]
    assert "secret" not in Path("results.json").read_text()
    assert built("--cflags", "-Ofast")[0]["summary"] == "fast speed"
    assert built(env={"CC": f"{CC} -Os"})[0]["summary"] == "exact size"


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="it names an x86 processor")
def test_a_named_processor_replaces_our_instruction_set():
    assert built("--cflags", "-march=x86-64")[0]["isa"] == "portable"


def test_each_toolchain_gives_an_entry():
    compiler = shutil.which(CC)
    chains = (f"{compiler} -Os -I /secret", f"{compiler} -O2 -ffast-math", f"{compiler} -Os")
    found = built("--cflags=-O1", *(f"--toolchain={chain}" for chain in chains))
    name = Path(CC).name
    assert [(it["label"], it["summary"]) for it in found] == [
        (f"a@{name}-Os", "exact size"),
        (f"a@{name}-O2-ffast-math", "fast speed"),
        (f"a@{name}-Os.3", "exact size"),
    ]
    assert found[1]["toolchain"] == f"{name} -O2 -ffast-math"
    assert not any(folder in Path("results.json").read_text() for folder in ("secret", "/bin/"))


def test_our_variants_are_built_raced_and_analysed_by_each():
    chains = [f"--toolchain={name} -O2" for name in COMPILERS] + [f"--toolchain={CC} -O1"]
    done, found = race("hotcold", "--variant", "fat,split_parallel", "--n", "900", *chains)
    assert done.stdout.count("Under ") == 2 * len(chains)
    assert "give --toolchain again" in race("--resume", status=2)[0].stderr
    call("analyze", "--into", "results.json", *chains)
    found = read("results.json")["duels"][0]["entries"]
    assert len(found) == 2 * len(chains)
    assert [it["compiler"].split()[0] for it in found[: len(COMPILERS)]] == COMPILERS
    assert {(it["kind"], it["source"]) for it in found} == {("textbook", None)}
    assert all(it["cache"]["accesses_per_frame"] >= 900 for it in found)


def test_variants_that_share_sources_are_built_with_them():
    done = call("check", "squads", "--variant", "archetype", "--n", "9", "--toolchain", f"{CC} -O0")
    assert "ok in 1 trial" in done.stdout


@pytest.mark.parametrize("compiler", COMPILERS)
def test_either_compiler_is_traced(compiler):
    adding = ("--add", edited_starter("collision", "mine"), "--variant", "mine", "--n", "50")
    call("analyze", *adding, "-o", "a.json", env={"CC": compiler})
    mine = entries(read("a.json")["duels"][0])["mine"]
    assert mine["compiler"].startswith(compiler)
    assert mine["cache"]["accesses_per_frame"] >= 50 * 49 / 2


def test_a_table_of_operations_in_a_template_is_traced():
    Path("mine.cpp").write_text("""
#include <cacheduel/collision.h>
template <class T> struct Index {
    static bool find(void *radius, const cd_point *points, size_t count, cd_pairs *pairs) {
        for (uint32_t a = 0; a < count; a++)
            for (uint32_t b = 0; b < a; b++)
                if (cd_are_near(points[a], points[b], *(T *)radius)) cd_add_pair(pairs, a, b);
        return true;
    }
    static constexpr cd_collision_operations operations = {
        [](const cd_allocator *, const cd_collision_setup *s) -> void * {
            return new T(s->radius);
        },
        find, [](void *radius) { delete (T *)radius; }};
};
CD_VARIANT(collision, mine, Index<float>::operations, .kind = CD_USER);
""")
    call("analyze", "--add", "mine.cpp", "--variant", "mine", "--n", "50", "-o", "a.json")
    assert entries(read("a.json")["duels"][0])["mine"]["cache"]["accesses_per_frame"] >= 50 * 49 / 2


@pytest.mark.parametrize(
    ("chains", "complaint"),
    [
        (["-O2"], "starts with a compiler"),
        (["no-such-cc -O2"], "cannot run no-such-cc"),
        (["true"], "neither GCC nor Clang"),
        ([f"{CC} '-O2"], "never closed"),
        ([f"{CC} -fno-such-flag"], "no-such-flag"),
        ([CC] * 9, "at most 8"),
    ],
)
def test_a_bad_toolchain_is_named(chains, complaint):
    options = (f"--toolchain={chain}" for chain in chains)
    assert complaint in call("check", "hotcold", "--variant", "fat", *options, status=2).stderr


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("hotcold --toolchain gcc -O2", "quote it"),
        ("hotcold --toolchain gcc,clang", "repeat --toolchain"),
        ("cull.cpp", "write --add cull.cpp"),
    ],
)
def test_a_slip_on_the_command_line_gets_its_cure(words, hint):
    assert hint in call("run", *words.split(), status=2).stderr


@pytest.mark.parametrize(
    ("times", "answer"),
    [
        ((100, 200, 50, 90), "The verdict holds under each toolchain: a wins"),
        ((100, 100, 50, 50), "The verdict holds under each toolchain: the same variants tie"),
        ((100, 200, 90, 50), "does not hold under each toolchain: the winner changes"),
        ((100, 200, 50, 50), "does not hold under each toolchain: a lead becomes a tie"),
        ((100, 200, None, 50), "do not show whether the verdict holds"),
    ],
)
def test_the_summary_says_whether_the_verdict_holds(times, answer):
    made = duel(dict(zip(("a@x", "b@x", "a@y", "b@y"), times, strict=True)))
    for entry in made["entries"]:
        entry["variant"], entry["toolchain"] = entry["label"].split("@")
    assert answer in call("summary", write(results(made))).stdout


def test_an_unverified_case_is_marked_in_a_tie_under_a_toolchain():
    said = call("export", DATA / "v1/own_duel.json", "--format", "markdown").stdout
    assert "Under clang, silent (unverified), backwards and forwards tie." in said
