"""`layout`: what it finds out about a struct, how it races, and what it recommends."""

import copy
import shutil
from pathlib import Path

import pytest
from driver import DATA, call, checked, entries, read, write
from random_structs import random_struct

LAYOUTS = {"declared", "reordered", "hot_cold", "grouped", "soa", "aosoa"}
COMPILERS = [
    pytest.param(it, marks=pytest.mark.skipif(not shutil.which(it), reason=f"there is no {it}"))
    for it in ("gcc", "clang")
]


@pytest.fixture(scope="module")
def monsters(tmp_path_factory):
    path = tmp_path_factory.mktemp("monsters") / "results.json"
    done = call("layout", DATA / "layout/monsters.c", "--n", "300", "-o", path)
    return done.stdout, read(path)


def struct_of(results):
    return results["duels"][0]["about"]["struct"]


def test_every_layout_races_with_a_time_for_each_system(monsters):
    (duel,) = monsters[1]["duels"]
    assert {it for it in entries(duel) if not it.startswith("grouped_")} == LAYOUTS | {"mine"}
    assert (duel["baseline"], duel["verification"]["reference"]) == ("declared", "declared")
    assert (duel["params"]["fight"], duel["params"]["census"]) == (0.5, 0.1)
    for entry in duel["entries"]:
        assert (entry["status"], entry["unverified"]) == ("ok", False)
        assert set(entry["phase_ns"]) - {"frame"} == {"move", "fight", "census"}


def test_the_trace_says_who_reads_and_writes_each_field(monsters):
    fields = {it["name"]: it for it in struct_of(monsters[1])["fields"]}
    uses = {
        name: {it["system"]: (it["reads"], it["writes"]) for it in field["uses"]}
        for name, field in fields.items()
    }
    assert uses["transform.position.x"] == {"move": (1, 1)}
    assert uses["velocity"] == uses["is_boss"] == {"move": (1, 0)}
    assert uses["history"] == {"move": pytest.approx((0.25, 0.25), abs=0.02)}
    assert uses["mood"] == {"fight": (0.5, 0.5)}
    assert uses["count"] == {"census": (0, 1)}
    assert uses["transform.scale"] == uses["on_death"] == {}
    assert (fields["weights"]["offset"], fields["weights"]["type"]) == (96, "float[3]")
    assert fields["velocity"]["kept_whole"].startswith("used whole at monsters.c:")
    assert fields["gold/coins"]["kept_whole"] == "a union"
    assert fields["is_alive/team/bonus"]["bytes"] == 2


def test_the_screen_shows_the_table_and_the_cache_lines(monsters):
    assert "Monster has 256 bytes" in monsters[0]
    assert "read+write 25%" in monsters[0]
    assert "-.......####" + "-" * 28 + "#" * 18 + "..####\n" in monsters[0]
    assert "Recommendation: " in monsters[0]


def test_each_layout_has_the_shape_of_its_name(monsters):
    layouts = {it["variant"]: it["arrays"] for it in struct_of(monsters[1])["layouts"]}
    assert list(layouts)[:2] == ["declared", "reordered"]
    assert list(layouts)[-1] == "aosoa"
    assert layouts["reordered"][0]["fields"].index("velocity") < 8
    hot, cold = layouts["hot_cold"]
    assert "velocity" in hot["fields"]
    assert "on_death" in cold["fields"]
    assert {len(array["fields"]) for array in layouts["soa"]} == {1}
    assert [array["items"] for array in layouts["aosoa"]] == [8, 1]
    assert {"is_alive/team/bonus", "gold/coins"} in [set(it["fields"]) for it in layouts["mine"]]


def with_times(results, **factors):
    """Every entry gets the same quiet samples, times its factor or else 10."""
    results = copy.deepcopy(results)
    duel = results["duels"][0]
    duel.update(processes=9, spoiled=False, clock="cpu")
    for entry in duel["entries"]:
        times = factors.get(entry["label"], 10)
        times = [1000 * it for it in (times if isinstance(times, list) else [times] * 9)]
        entry["samples"] = [
            {"cpu_ns": [it + number % 2], "wall_ns": [it], "stopwatch_ns": 0}
            for number, it in enumerate(times)
        ]
        entry["ns_per_frame"] = sorted(times)[4]
        entry.update(speedup=None, contender=True)
    return " ".join(call("summary", write(results)).stdout.split())


def test_the_smaller_change_wins_a_tie(monsters):
    results = monsters[1]
    assert "Recommendation: soa, which is 5.0× faster than Monster" in with_times(results, soa=2)
    said = with_times(results, soa=2, aosoa=1.99, hot_cold=2.02)
    assert "Recommendation: hot_cold," in said
    assert "It is the smallest change among the fastest" in said
    said = with_times(results, soa=2, hot_cold=2.4)
    assert "Recommendation: soa," in said
    assert "hot_cold is a smaller change, and takes 1.2× as long" in said
    assert "keep Monster as it is. No layout beats it." in with_times(results, soa=9.9)
    noisy = [3, 19, 4, 7, 17, 7, 2, 7, 18]
    assert "soa, but the times are too noisy to be sure" in with_times(results, soa=noisy)


def test_the_report_has_the_struct_and_keeps_its_names_as_text(monsters):
    results = copy.deepcopy(monsters[1])
    struct_of(results)["fields"][1]["name"] = "<b>x"
    call("report", write(results), "-o", "out")
    page = Path("out/index.html").read_text()
    assert '<span class="often" style="grid-column:span 4" title="&lt;b&gt;x: 4 bytes' in page
    assert "<b>x" not in page
    assert "<td>read+write 25%</td>" in page


def test_a_later_command_makes_the_same_layouts_again(monsters):
    path = write(monsters[1])
    call("analyze", "--into", path, "--add", DATA / "layout/monsters.c")
    for entry in read(path)["duels"][0]["entries"]:
        assert {it["name"] for it in entry["cache"]["phases"]} >= {"move", "fight", "census"}


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_cpp_class_gives_equal_answers_in_every_layout(compiler):
    said = checked("--add", DATA / "layout/ships.cpp", "--n", "1,21", env={"CXX": compiler})
    assert set(said) >= LAYOUTS
    assert set(said.values()) == {"ok in 2 trials"}


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("seed", range(3))
def test_random_structs_give_equal_answers_in_every_layout(compiler, seed):
    header, systems = random_struct(f"{compiler} {seed}")
    Path("thing.h").write_text(header)
    Path("things.c").write_text(systems)
    said = checked("--add", "things.c", "--n", "1,21", env={"CC": compiler})
    assert set(said) >= LAYOUTS
    assert set(said.values()) == {"ok in 2 trials"}


def test_a_struct_of_200_fields_and_4_kib():
    fields = "".join(f"float f{i}[{1 + i % 2 * 8}];" for i in range(200))
    each = "".join(f"u->f{i}[0] += u->f{i + 2}[0] + 1;" for i in range(0, 120, 4))
    pairs = "".join(f"a->f{i}[0] += b->f{i}[0] > 9 ? -9 : 1;" for i in range(100, 200, 3))
    Path("big.c").write_text(
        f"struct big {{ {fields} char rest[96]; }};\n#define CD_STRUCT struct big\n"
        f"#include <cacheduel/layout.h>\nCD_EACH(a, u) {{ {each} }}"
        f"CD_PAIRS(b, a, b, 1) {{ {pairs} }}"
    )
    assert set(checked("--add", "big.c", "--n", "21").values()) == {"ok in 1 trial"}


def test_a_share_is_a_parameter_and_each_toolchain_builds_every_layout():
    call("new", "layout", "particles_")
    Path("particles_.c").rename("particles.c")
    toolchains = ("--toolchain", "cc -O1", "--toolchain", "cc -Os")
    options = ("--n", "99", "--set", "attack=0,8", "--variant", "declared,soa", "--no-summary")
    call("layout", "particles.c", *options, *toolchains, "-o", "results.json")
    none, many = read("results.json")["duels"]
    assert none["pattern"] == "layout_particles"
    assert list(entries(none)) == ["declared@cc-O1", "declared@cc-Os", "soa@cc-O1", "soa@cc-Os"]
    assert [it["params"]["attack"] for it in (none, many)] == [0, 8]
    assert many["entries"][0]["bytes"] - none["entries"][0]["bytes"] == 99 * 8 * 2 * 4
