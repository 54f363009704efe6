"""`new` and `--add`: the user's own variants."""

import os
import subprocess
from pathlib import Path

import pytest
from driver import (
    BUILD,
    ROOT,
    call,
    duel_file,
    edited_starter,
    entries,
    is_sanitized,
    patterns,
    race,
    read,
)

SMALL = ("--n", "50", "--variant", "naive")
FIND = "    const struct index *index = state;\n"


def starter(name, *edits, path=None):
    return edited_starter("collision", name, *edits, path=path)


def library(source):
    built = f"{Path(source).stem}.so"
    flags = ["-shared", "-fPIC", "-fvisibility=hidden", "-I", BUILD / "kit"]
    subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", built], check=True)
    return built


@pytest.mark.parametrize("pattern", patterns())
def test_each_starter_is_right(pattern):
    call("new", pattern, "mine")
    heading, line = call("check", "--add", "mine.c", "--variant", "mine").stdout.splitlines()
    assert heading == pattern
    assert line.split()[:2] == ["mine", "ok"]


def test_new_overwrites_nothing():
    Path("mine.c").write_text("my work")
    assert "exists" in call("new", "pool", "mine", status=2).stderr
    assert Path("mine.c").read_text() == "my work"


def test_it_races_replays_and_is_analysed_from_an_awkward_path():
    header = Path('the "engine\'s" headers/engine.h')
    header.parent.mkdir()
    header.write_text("#define ENGINE_SAYS SAID\n")
    source = starter(
        "mine",
        ("/* Your spatial", '#include "engine.h"\n/* Your spatial'),
        ('"all pairs"', "ENGINE_SAYS"),
        path='it\'s $my/own "file".c',
    )
    flags = r"""-I "the \"engine's\" headers" '-DSAID="two words"'"""
    adding = ("--add", source, "--cflags", flags)
    race(*SMALL, *adding)
    call("analyze", "--into", "results.json", *adding)
    results = read("results.json")
    mine = entries(results["duels"][0])["mine"]
    assert (mine["kind"], mine["summary"], mine["status"]) == ("user", "two words", "ok")
    assert mine["cache"]["accesses_per_frame"] >= 50 * 49 / 2
    assert not any(folder in str(results) for folder in ("$my", "headers"))

    trace = ("replay", "collision", "--trace", ROOT / "examples/skirmish.csv")
    assert call(*trace, *adding).stdout == call(*trace).stdout


def test_changed_code_is_not_mixed_with_what_was_timed():
    race(*SMALL, "--add", starter("mine"))
    assert "give --add again" in race("--resume", status=2)[0].stderr
    race("--resume", "--add", "mine.c")
    Path("mine.c").write_text(Path("mine.c").read_text().replace("a + 1", "a + 2"))
    race("--resume", "--add", "mine.c", status=2)
    done = call("analyze", "--into", "results.json", "--add", "mine.c", status=2)
    assert "not what was timed" in done.stderr


def test_cpp_that_allocates_for_itself_is_noticed():
    Path("mine.cpp").write_text("""
#include <cacheduel/collision.h>
#include <vector>
struct Index { float radius; std::vector<cd_point> points; };
static const cd_collision_operations operations = {
    [](const cd_allocator *, const cd_collision_setup *setup) -> void * {
        return new Index{setup->radius, {}};
    },
    [](void *state, const cd_point *points, size_t count, cd_pairs *pairs) {
        auto &index = *static_cast<Index *>(state);
        index.points.assign(points, points + count);
        for (uint32_t a = 0; a < count; a++)
            for (uint32_t b = 0; b < a; b++)
                if (cd_are_near(index.points[a], points[b], index.radius)) cd_add_pair(pairs, a, b);
        return true;
    },
    [](void *state) { delete static_cast<Index *>(state); }};
CD_VARIANT(collision, wrapped, operations, .kind = CD_USER);
""")
    wrapped = entries(race(*SMALL, "--add", "mine.cpp")[1]["duels"][0])["wrapped"]
    assert wrapped["status"] == "ok"
    assert "not from the given allocator" in wrapped["unmeasured"]["peak_bytes"]
    call("analyze", "--into", "results.json", "--add", "mine.cpp")
    assert entries(read("results.json")["duels"][0])["wrapped"]["cache"]["repeatable"] is False


def test_memory_in_more_regions_than_the_model_maps_is_called_that():
    scatter = """
        static const char *far;
        far = far ? far : mmap(NULL, 9000UL << 21, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t i = 0; i < 9000; i++) scattered_sum += far[i << 21];
    """
    edits = (FIND, FIND + scatter), ("/* Your", "#include <sys/mman.h>\nint scattered_sum;\n/*")
    call("analyze", *SMALL, "--add", starter("mine", *edits), "-o", "results.json")
    found = entries(read("results.json")["duels"][0])
    assert "more than the 8,192 separate regions that the model can map" in found["mine"]["reason"]
    assert (found["mine"]["status"], found["mine"]["reason_kind"]) == ("skipped", "not_simulated")
    assert found["naive"]["cache"]


def test_a_long_frame_late_in_the_edge_cases_is_too_slow_and_not_a_hang():
    toil = "static int calls; for (volatile long i = 0; calls && i < 1L << 36; i++) {} calls++;"
    mine = starter("mine", (FIND, FIND + toil))
    selectors = ("--scenario", "edge_cases", "--n", "1001", "--variant", "mine")
    assert "too slow" in call("check", "--add", mine, *selectors).stdout


def test_each_fault_is_named_and_the_others_still_race():
    faults = {
        "wrong answer": ("b = a + 1", "b = a + 2"),
        "crashed in frame": (FIND, FIND + "__builtin_trap();"),
        "hung in frame": (FIND, FIND + "for (volatile int stay = 1; stay;) {}"),
        "leak": ("cd_release(index->allocator, index, 1, sizeof *index);", "(void)index;"),
        "header-version mismatch": (
            "/* Your",
            "#undef CD_ABI_VERSION\n#define CD_ABI_VERSION 9\n/*",
        ),
        "crashed as its library was loaded": (
            "/* Your",
            "__attribute__((constructor)) static void start(void) { __builtin_trap(); } /*",
        ),
    }
    files = [starter(f"bad{i}", edit) for i, edit in enumerate(faults.values())]
    files.append(library(starter("built")))
    duel = race(*SMALL, *(f"--add={file}" for file in files), status=1)[1]["duels"][0]
    for i, fault in enumerate(faults):
        assert entries(duel)[f"bad{i}"]["status"] == "failed"
        assert fault in entries(duel)[f"bad{i}"]["reason"]
    assert entries(duel)["built"]["ns_per_frame"] > 0
    assert entries(duel)["naive"]["ns_per_frame"] > 0
    call("analyze", "--into", "results.json", *(f"--add={file}" for file in files))


def test_a_library_for_another_version_is_to_be_rebuilt():
    other_version = "#undef CD_ABI_VERSION\n#define CD_ABI_VERSION 1\n"
    source = edited_starter("manager", "mine", ("CD_VARIANT(", other_version + "CD_VARIANT("))
    duel = race("--add", library(source), "--n", "50", "--variant", "mine", status=1)[1]["duels"][0]
    assert "rebuild it" in entries(duel)["mine"]["reason"]
    case = "static void frame(void *state, struct cd_duel *duel) {}\nCD_CASE(a, b, .frame = frame);"
    cases = library(duel_file(other_version + case, "cases.c"))
    assert "rebuild it" in call("run", "--add", cases, status=2).stderr


@pytest.mark.skipif(is_sanitized(), reason="the sanitizers need files of their own")
def test_a_process_that_cannot_start_is_not_the_variants_fault():
    added = ("--add", library(starter("mine")))
    done = call("check", *SMALL, *added, under=("prlimit", "--nofile=4"), status=2)
    assert "cannot start a process" in done.stderr


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (("return true;", "return truth;"), "truth"),
        (("return true;", "bool engine_tick(void); return engine_tick();"), "engine_tick; name"),
        (("collision, mine", "collision, sweep"), "called sweep already"),
        (("collision, mine", "colision, mine"), "did you mean 'collision'"),
        (("CD_VARIANT", "// CD_VARIANT"), "has no variant"),
    ],
)
def test_a_file_that_cannot_be_entered_says_why(edit, complaint):
    Path("scratch").mkdir()
    done = call("check", "--add", starter("mine", edit), env={"TMPDIR": "scratch"}, status=2)
    assert complaint in done.stderr
    assert not list(Path("scratch").iterdir())


def test_a_file_of_another_kind_or_pattern_is_refused():
    Path("notes.txt").write_text("hello")
    assert "neither C" in call("check", "--add", "notes.txt", status=2).stderr
    assert "is not selected" in call("check", "pool", "--add", starter("mine"), status=2).stderr
