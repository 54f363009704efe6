"""A duel that a user's file defines, through every command."""

import csv
import io
import json
import os
from pathlib import Path

import pytest
from driver import CRASHES_QUIETLY, call, checked, duel_file, entries, is_sanitized, race, read

CACHES = ("--caches", "L1=16K,L2=64K")
SUMS = """
struct sums { size_t rounds; uint32_t total, values[]; };
static void *create(struct cd_duel *duel) {
    struct sums *sums = calloc(1, sizeof *sums + 4 * cd_size(duel));
    sums->rounds = cd_parameter(duel, "rounds");
    for (size_t i = 0; i < cd_size(duel); i++) sums->values[i] = cd_random(duel);
    return sums;
}
static void add_up(struct sums *sums, size_t n, size_t rounds) {
    while (rounds-- > 0) {
        sums->total = 0;
        for (size_t i = 0; i < n; i++) sums->total = 31 * sums->total + sums->values[i];
        cd_keep(sums);
    }
}
static void by_parameter(void *sums, struct cd_duel *duel) {
    add_up(sums, cd_size(duel), ((struct sums *)sums)->rounds);
}
static void in_phases(void *sums, struct cd_duel *duel) {
    cd_phase(duel, "short"); add_up(sums, cd_size(duel), 1);
    cd_phase(duel, "long"); add_up(sums, cd_size(duel), 11);
}
static void answer(const void *sums, struct cd_duel *duel) {
    cd_answer_integer(duel, "total", ((const struct sums *)sums)->total);
}
CD_DUEL(sums, .item = "entry", .items = "entries", .question = "Is <b>it</b> worth it?");
CD_INTEGER_PARAMETER(sums, rounds, 1, 1, 100, "how often it adds up");
CD_CASE(sums, varied, .create = create, .frame = by_parameter, .answer = answer, .destroy = free);
CD_CASE(sums, fixed, .create = create, .frame = in_phases, .answer = answer);
"""


def listed(*options):
    done = call("list", "--json", *CACHES, *options, env=CRASHES_QUIETLY)
    return {it["name"]: it for it in json.loads(done.stdout)["patterns"]}, done.stderr


@pytest.mark.parametrize("arguments", [("heal",), ("heal", "--cpp"), ("heal.cpp",)])
def test_a_starter_is_short_and_right(arguments):
    file = "heal.cpp" if arguments != ("heal",) else "heal.c"
    assert f"cacheduel run --add {file}" in call("new", "duel", *arguments).stdout
    assert len(Path(file).read_text().splitlines()) < 40
    assert checked("--add", file, "--n", "9") == dict.fromkeys(
        ("structs", "array"), "ok in 1 trial"
    )


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("duel", "particles"), "built-in pattern"),
        (("duel", "my duel"), "C identifier"),
        (("dual", "mine"), "did you mean 'duel'"),
        (("pool", "mine", "--cpp"), "only `new duel`"),
    ],
)
def test_new_refuses_what_could_not_work(arguments, complaint):
    assert complaint in call("new", *arguments, status=2).stderr
    assert not list(Path().iterdir())


def test_it_is_listed_raced_resumed_analysed_compared_and_reported():
    adding = ("--add", duel_file(SUMS))
    pattern = listed(*adding)[0]["sums"]
    assert [it["name"] for it in pattern["variants"]] == ["varied", "fixed"]
    assert {"name": "rounds", "default": 1, "max": 100}.items() <= pattern["parameters"][1].items()

    done, results = race(*adding, "--n", "500,5k", "--budget", "20us")
    assert "sums: Is <b>it</b> worth it?" in done.stdout
    assert "for 5,000 entries" in done.stdout
    duel = results["duels"][1]
    assert (duel["baseline"], duel["verification"]["reference"]) == ("varied", "varied")
    assert (duel["about"]["file"], duel["about"]["item"]) == ("mine.c", "entry")
    assert [it["label"] for it in results["budgets"][0]["entries"]] == ["varied", "fixed"]
    phases = entries(duel)["fixed"]["phase_ns"]
    assert phases["long"] > phases["short"]
    assert sum(phases.values()) == pytest.approx(entries(duel)["fixed"]["ns_per_frame"], rel=1e-4)
    assert entries(duel)["varied"]["phase_ns"] == {}

    Path("results.json").write_text(json.dumps({**results, "duels": results["duels"][:1]}))
    resumed = race("--resume", *adding)[1]["duels"]
    assert resumed[0] == results["duels"][0]
    assert len(resumed) == 2

    assert "by phase" in call("analyze", "--into", "results.json", *adding).stdout
    cache = entries(read("results.json")["duels"][1])["fixed"]["cache"]
    accesses = {phase["name"]: phase["accesses_per_frame"] for phase in cache["phases"]}
    assert accesses["long"] == pytest.approx(11 * accesses["short"], rel=0.05)
    assert is_sanitized() or cache["instructions_per_frame"] > 12 * 5000

    call("compare", "results.json", "results.json", "--fail-on-regression=0", "--fail-on-misses=0")
    exported = call("export", "results.json", "--format", "csv").stdout
    assert float(list(csv.DictReader(io.StringIO(exported)))[1]["phase_ns_long"]) > 0
    call("report", "results.json", "-o", "out")
    page = Path("out/index.html").read_text()
    assert "&lt;b&gt;it" in page
    assert "<b>it</b>" not in page
    assert "By phase" in page


def test_a_crossover_is_sought_within_the_declared_range():
    results = race("--add", duel_file(SUMS), "--n", "300", "--crossover", "rounds")[1]
    tried = [duel["params"]["rounds"] for duel in results["duels"]]
    assert tried[:2] == [1, 100]
    assert len(tried) > 2
    crossover = results["sweeps"][0]["crossovers"][0]
    assert (crossover["from"], crossover["to"]) == (["varied"], ["fixed"])


MEMORY = """
#include <malloc.h>
struct node { struct node *next; uint64_t value; };
static uint32_t array[100000];
static void *list(struct cd_duel *duel) {
    struct node *first = NULL;
    for (size_t i = 0; i < cd_size(duel); i++) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){first, i};
        first = node;
    }
    return first;
}
static void walk(void *first, struct cd_duel *duel) {
    for (struct node *node = first; node; node = node->next) node->value++;
}
static void *grown(struct cd_duel *duel) {
    uint32_t *values = NULL;
    for (size_t i = 0; i < cd_size(duel); i++) (values = realloc(values, 4 * (i + 1)))[i] = i;
    for (size_t i = 0; i < cd_size(duel); i++) if (values[i] != i) cd_fail(duel, "lost");
    if (malloc_usable_size(values) != 4 * cd_size(duel)) cd_fail(duel, "another size");
    return values;
}
static void *aligned(struct cd_duel *duel) {
    for (size_t alignment = 16; alignment <= 1 << 21; alignment *= 2) {
        void *volatile block = aligned_alloc(alignment, 48);
        if ((uintptr_t)block % alignment) cd_fail(duel, "not aligned");
        free(block);
    }
    return memset(aligned_alloc(64, 4 * cd_size(duel)), 1, 4 * cd_size(duel));
}
static void *in_static(struct cd_duel *duel) { return memset(array, 1, 4 * cd_size(duel)); }
static void count(void *values, struct cd_duel *duel) {
    for (size_t i = 0; i < cd_size(duel); i++) ((uint32_t *)values)[i] += 0x01010101;
}
CD_CASE(memory, list, .create = list, .frame = walk);
CD_CASE(memory, grown, .create = grown, .frame = count, .destroy = free);
CD_CASE(memory, aligned, .create = aligned, .frame = count);
CD_CASE(memory, in_static, .create = in_static, .frame = count);
"""


def simulated(*options):
    call("analyze", "--add", duel_file(MEMORY), "--n", "8k", *CACHES, *options, "-o", "a.json")
    duels = [entries(duel) for duel in read("a.json")["duels"]]
    assert [it["reason"] for duel in duels for it in duel.values() if not it["cache"]] == []
    return duels


def test_malloc_and_static_arrays_are_counted_placed_evicted_and_repeatable():
    settings = ("--set", "heap=fresh,shuffled", "--set", "cache=warm,cold")
    fresh, cold, shuffled, _ = duels = simulated(*settings)
    assert [fresh[name]["bytes"] for name in ("list", "grown", "aligned")] == [128000, 32000, 32000]
    assert fresh["in_static"]["bytes"] == pytest.approx(32000, abs=4096)

    def misses(entry, level, kind="misses_per_frame"):
        return entry["cache"]["levels"][level][kind]

    assert misses(shuffled["list"], 0, "scattered") > 10 * misses(fresh["list"], 0, "scattered")
    for name in ("grown", "aligned", "in_static"):
        assert misses(fresh[name], 1) < 10
        assert misses(cold[name], 1) == pytest.approx(32000 / 64, abs=10)
    for duel, again in zip(duels, simulated(*settings), strict=True):
        for name, entry in duel.items():
            assert entry["cache"]["repeatable"]
            assert entry["cache"]["levels"] == again[name]["cache"]["levels"]


def test_cold_frames_need_no_sweep_of_the_caches():
    done, _ = race(
        "--add", duel_file(MEMORY), "--n", "900", "--set", "cache=cold", "--variant", "list"
    )
    assert "sweeping" not in done.stdout


CONTAINERS = """
#include <map>
#include <sstream>
#include <string>
#include <vector>
std::vector<uint32_t> table(2500);
struct Vector {
    std::vector<uint32_t> values;
    explicit Vector(cd_duel *duel) : values(cd_size(duel)) {}
    void frame() { for (auto &value : values) value += 2; }
    void answer(cd_duel *duel) const { cd_answer(duel, "values", values); }
};
template <class Key, class Value> struct Map {
    std::map<Key, Value> values;
    std::string text; // which the standard library's own code grows and frees
    void prepare(cd_duel *duel) {
        text = (std::ostringstream() << cd_size(duel) << std::string(99, ' ')).str();
    }
    void frame() { for (int i = std::stoi(text); i-- > 0;) values[i] += 2; }
    void answer(cd_duel *duel) { for (auto &pair : values) cd_answer(duel, "values", pair.second); }
};
struct Thrower { void frame() { table.at(1 << 20)++; } };
CD_CLASS(containers, vector, Vector);
CD_CLASS(containers, map, Map<int, uint32_t>);
CD_CLASS(containers, thrower, Thrower);
"""


def test_classes_race_and_their_containers_are_counted():
    found = entries(
        race("--add", duel_file(CONTAINERS, "a.cpp"), "--n=1k", status=1)[1]["duels"][0]
    )
    assert (found["thrower"]["status"], found["thrower"]["reason_kind"]) == ("failed", "error")
    assert "frame 0: it threw an exception: " in found["thrower"]["reason"]
    assert [found[name]["status"] for name in ("vector", "map")] == ["ok", "ok"]
    if not is_sanitized():  # whose operator new does not call malloc
        assert found["vector"]["bytes"] == pytest.approx(4000, abs=300)
        assert found["map"]["bytes"] == pytest.approx(40000, abs=600)


def test_cases_share_neither_globals_nor_rand():
    source = duel_file("""
static uint32_t counts[64], input;
static void prepare(void *state, struct cd_duel *duel) { input = rand() + cd_random(duel); }
static void frame(void *state, struct cd_duel *duel) {
    for (int i = 0; i < 6400; i++) counts[(input + i * i) % 64] += input;
}
static void answer(const void *state, struct cd_duel *duel) {
    cd_answer_bytes(duel, "counts", counts, sizeof counts);
}
CD_CASE(shared, a, .prepare = prepare, .frame = frame, .answer = answer);
CD_CASE(shared, b, .prepare = prepare, .frame = frame, .answer = answer);
""")
    duel = race("--add", source, "--n", "1", "--variant", "a,b,b")[1]["duels"][0]
    assert [entry["status"] for entry in duel["entries"]] == ["ok"] * 3


def test_prepare_comes_before_every_frame_and_is_not_timed():
    source = duel_file("""
static size_t prepared;
static void toil(int steps) { for (volatile int i = 0; i < steps; i++) {} }
static void prepare(void *state, struct cd_duel *duel) { prepared++; toil(1000000); }
static void frame(void *state, struct cd_duel *duel) {
    if (prepared != cd_frame_number(duel) + 1) cd_fail(duel, "out of step");
    toil(1000);
}
static void both(void *state, struct cd_duel *duel) { prepare(state, duel); frame(state, duel); }
CD_CASE(input, inside, .frame = both);
CD_CASE(input, outside, .prepare = prepare, .frame = frame);
""")
    assert race("--add", source, "--n", "1")[1]["duels"][0]["winner"] == "outside"


def test_default_sizes_follow_the_memory_that_the_cases_use():
    source = duel_file("""
static char few[20000];
static void touch(void *state, struct cd_duel *duel) { ++*(char *)state; }
#define CASES(pattern, state) \\
    static void *pattern(struct cd_duel *duel) { size_t n = cd_size(duel); return state; } \\
    CD_CASE(pattern, a, .create = pattern, .frame = touch); \\
    CD_CASE(pattern, b, .create = pattern, .frame = touch);
CASES(small, calloc(50000 + 8 * n, 1))
CASES(large, calloc(n, 80))
CASES(square, calloc(n * n, 8))
CASES(tiled, calloc(n * n, 8))
CASES(fixed, calloc(1, 100))
CASES(bounded, memset(few, 1, 20 * n))
CASES(fragile, n < 600 ? calloc(n, 8) : NULL)
CD_DUEL(tiled, .least_size = 40, .most_size = 100, .size_multiple = 16);
""")
    patterns, warnings = listed("--add", source)
    sizes = {name: pattern["sizes"] for name, pattern in patterns.items()}
    # Half of L1, half of L2, and 2.5 times L2.
    assert sizes["small"] == [1000, 4100, 20000]
    assert sizes["large"] == [100, 410, 2000]
    assert sizes["square"] == [33, 65, 140]
    assert sizes["tiled"] == [48, 64, 96]
    assert sizes["fixed"] == [1000]
    assert 400 < max(sizes["bounded"]) <= 1000
    assert max(sizes["fragile"]) < 600
    assert "fixed's cases does not grow" in warnings
    assert "static arrays" in warnings
    assert "a crashed at n = 2,048" in warnings
    assert len(warnings.splitlines()) == 3
    refusal = call("run", "tiled", "--add", source, "--n", "50", status=2).stderr
    assert "the nearest size that its CD_DUEL allows is 48" in refusal


THREADS = """
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
static atomic_uint total;
static void *add(void *cpus) {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    *(size_t *)cpus = CPU_COUNT(&mask);
    unsigned *volatile one = malloc(sizeof *one);
    *one = 1;
    total += *one;
    free(one);
    return NULL;
}
static void alone(void *state, struct cd_duel *duel) { add(&(size_t){0}); }
static void beside(void *state, struct cd_duel *duel) {
    pthread_t thread;
    size_t cpus = 0;
    pthread_create(&thread, NULL, add, &cpus);
    pthread_join(thread, NULL);
    if (cpus < cd_threads(duel)) cd_fail(duel, "too few CPUs");
}
static void answer(const void *state, struct cd_duel *duel) { cd_answer_integer(duel, "n", total); }
CD_CASE(jobs, alone, .frame = alone, .answer = answer);
CD_CASE(jobs, beside, .frame = beside, .answer = answer);
"""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two CPUs")
def test_threads_get_their_cores_and_the_wall_clock():
    adding = ("--add", duel_file(THREADS), "--cflags", "-D_GNU_SOURCE")
    for threads, duel in enumerate(race(*adding, "--n=7", "--set", "threads=1,2")[1]["duels"], 1):
        assert (duel["params"]["threads"], duel["clock"]) == (threads, "wall")
        assert [entry["status"] for entry in duel["entries"]] == ["ok", "ok"]
    call("analyze", *adding, "--n", "7", "-o", "a.json")
    (duel,) = read("a.json")["duels"]
    assert "threads" in duel["params"]
    assert entries(duel)["alone"]["cache"]
    assert entries(duel)["beside"]["reason_kind"] == "not_simulated"
    assert "starts threads" in entries(duel)["beside"]["reason"]


def test_a_case_without_answers_races_and_is_marked_wherever_it_appears():
    silent = "CD_CASE(sums, silent, .create = create, .frame = by_parameter);"
    adding = ("--add", duel_file(SUMS + silent), "--variant", "fixed,silent")
    done, results = race(*adding, "--n", "300,900", "--budget", "1ms")
    assert [it["unverified"] for it in results["duels"][0]["entries"]] == [False, True]
    assert results["duels"][0]["winner"] == "silent"
    analyzed = call("analyze", "--into", "results.json", *adding[:2])
    slower = read("results.json")
    for entry in (it for duel in slower["duels"] for it in duel["entries"]):
        entry["ns_per_frame"] *= 100
    Path("slower.json").write_text(json.dumps(slower))
    for text in (
        done.stdout,
        analyzed.stdout,
        call("summary", "results.json").stdout,
        call("compare", "results.json", "slower.json").stdout,
        call("export", "results.json", "--format", "markdown").stdout,
    ):
        words = " ".join(line for line in text.splitlines() if "Warning" not in line)
        assert 0 < words.count("silent") == " ".join(words.split()).count("silent (unverified)")
    rows = csv.DictReader(io.StringIO(call("export", "results.json", "--format", "csv").stdout))
    assert {(row["label"], row["unverified"]) for row in rows} == {
        ("fixed", "false"),
        ("silent", "true"),
    }
    rows = json.loads(call("export", "results.json", "--format", "gbench").stdout)["benchmarks"]
    assert all(("silent" in row["name"]) == (row.get("label") == "unverified") for row in rows)
    call("report", "results.json", "-o", "out")
    assert "<td>silent (unverified)</td>" in Path("out/index.html").read_text()
    assert "silent (unverified)" in next(Path("out").rglob("*overview*.svg")).read_text()
    assert "<td>silent</td>" not in Path("out/index.html").read_text()
    assert checked(*adding, "--n", "900")["silent"].startswith("unverified")


def test_a_second_file_adds_cases_and_the_first_case_that_answers_is_the_reference():
    first = (
        "static void idle(void *s, struct cd_duel *d) { for (volatile int i = 0; i < 99; i++); }"
    )
    first += "CD_CASE(sums, zero, .frame = idle);"
    adding = ("--add", duel_file(first, "first.c"), "--add", duel_file(SUMS))
    duel = race(*adding, "--n", "50")[1]["duels"][0]
    assert (duel["baseline"], duel["verification"]["reference"]) == ("zero", "varied")
    assert [entry["unverified"] for entry in duel["entries"]] == [True, False, False]
    assert "--add first.c --add mine.c" in duel["command"]


def test_a_built_library_is_counted_and_its_analysis_is_marked_as_partial():
    Path("engine.c").write_text("#include <stdlib.h>\nvoid *take(size_t n) { return malloc(n); }")
    call("-shared", "-fPIC", "engine.c", "-o", "engine.so", program=os.environ.get("CC", "cc"))
    source = duel_file("""
void *take(size_t bytes);
static void *create(struct cd_duel *duel) { return take(cd_size(duel)); }
static void frame(void *state, struct cd_duel *duel) { memset(state, 1, cd_size(duel)); }
CD_CASE(engine, a, .create = create, .frame = frame, .destroy = free);
""")
    call("analyze", "--add", source, "--cflags", "./engine.so", "--n", "9k", "-o", "a.json")
    (entry,) = read("a.json")["duels"][0]["entries"]
    assert entry["bytes"] == 9000
    assert "the accesses in the libraries that it links" in entry["cache"]["unseen"]
