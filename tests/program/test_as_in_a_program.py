"""A case gets the allocator, the memory and the verdict that it would get in a program.

Where a test looks at a verdict, the planted difference dwarfs any noise."""

import os
import subprocess
from pathlib import Path

import pytest
from driver import call, checked, duel_file, entries, is_sanitized, race, read

needs_glibc_malloc = pytest.mark.skipif(is_sanitized(), reason="ASan has its own malloc")


def duel_of(source, *options, **settings):
    return race("--add", source, *options, "--no-summary", **settings)[1]["duels"][0]


SCRATCH = """
#include <vector>
using Ints = std::vector<int>;
struct Fresh {
    void frame(cd_duel *duel) {
        Ints a(cd_size(duel), 1), b(cd_size(duel), 2), c(cd_size(duel), 3);
        cd_keep(a.data()), cd_keep(b.data()), cd_keep(c.data());
    }
};
struct Reused {
    Ints a, b, c;
    void frame(cd_duel *duel) {
        a.assign(cd_size(duel), 1), b.assign(cd_size(duel), 2), c.assign(cd_size(duel), 3);
        cd_keep(this);
    }
};
CD_CLASS(scratch, fresh, Fresh);
CD_CLASS(scratch, reused, Reused);
"""


@needs_glibc_malloc
def test_memory_that_a_frame_frees_is_counted_and_pays_for_its_page_faults():
    duel = duel_of(duel_file(SCRATCH, "a.cpp"), "--n", "250k")
    assert (duel["params"]["heap"], duel["winner"]) == ("system", "reused")
    for entry in duel["entries"]:
        assert entry["allocator"] == "the C library"
        assert entry["bytes"] == pytest.approx(12 * 250000, rel=0.001)
    fresh, reused = (entry["counters"]["page_faults"] for entry in duel["entries"])
    assert fresh is None or (fresh > 0 and reused == 0)


# Only a timed case has the system's malloc, which gives more than it is asked for.
NEIGHBOURS = """
#include <malloc.h>
#include <stdio.h>
static void *create(struct cd_duel *duel) {
    char *last = NULL;
    size_t in_order = 0;
    for (size_t i = 0; i < cd_size(duel); i++) {
        char *block = malloc(32);
        in_order += block == last + 48;
        last = block;
    }
    if (malloc_usable_size(last) > 32) printf("in order: %zu\\n", in_order);
    return last;
}
static void frame(void *state, struct cd_duel *duel) { for (volatile int i = 0; i < 99; i++) {} }
CD_CASE(blocks, a, .create = create, .frame = frame);
"""


@needs_glibc_malloc
def test_the_system_heap_is_aged():
    said = race("--add", duel_file(NEIGHBOURS), "--n", "10k")[0].stderr.splitlines()
    counts = [int(line.split()[-1]) for line in said if line.startswith("in order")]
    assert len(counts) >= 3
    assert max(counts) < 7000


# With more thread-local data than the loader keeps room for, as jemalloc has.
ALLOCATOR = """
#include <stddef.h>
void *__libc_malloc(size_t bytes);
__attribute__((tls_model("initial-exec"))) static _Thread_local volatile size_t last[500];
void *malloc(size_t bytes) { return __libc_malloc(last[0] = bytes); }
size_t last_request(void) { return last[0]; }
"""
ASKING = """
#include <dlfcn.h>
#include <stdio.h>
static void *create(struct cd_duel *duel) {
    void *volatile block = malloc(12345);
    size_t (*last_request)(void) = dlsym(RTLD_DEFAULT, "last_request");
    if (last_request && last_request() == 12345) puts("served");
    return block;
}
static void frame(void *state, struct cd_duel *duel) { for (volatile int i = 0; i < 99; i++) {} }
CD_CASE(asking, a, .create = create, .frame = frame);
"""


@needs_glibc_malloc
@pytest.mark.parametrize("heap", ["system", "aged"])
@pytest.mark.parametrize("way", ["preloaded", "linked"])
def test_the_games_allocator_serves_the_cases_and_is_named(way, heap):
    Path("allocator.c").write_text(ALLOCATOR)
    library = Path.cwd() / ("my game" if way == "linked" else ".") / "libgamealloc.so"
    library.parent.mkdir(exist_ok=True)
    compiler = os.environ.get("CC", "cc")
    subprocess.run([compiler, "-shared", "-fPIC", "allocator.c", "-o", library], check=True)
    flags = f"-D_GNU_SOURCE '{library}'" if way == "linked" else "-D_GNU_SOURCE"
    done, results = race(
        *("--add", duel_file(ASKING), "--cflags", flags, "--n", "9", "--set", f"heap={heap}"),
        env={"LD_PRELOAD": str(library) if way == "preloaded" else ""},
    )
    (entry,) = results["duels"][0]["entries"]
    is_system = heap == "system"
    assert entry["allocator"] == ("gamealloc" if is_system else None)
    assert entry["bytes"] == pytest.approx(12345, abs=200)
    assert ("served" in done.stderr) == ("heap of gamealloc" in done.stdout) == is_system


PLACES = """
#include <sys/mman.h>
#include <vector>
enum { BYTES = 400000 };
static thread_local char per_thread[BYTES];
static char preset[BYTES] = {1};
static std::vector<char> constructed(BYTES, 1);
static char *map(size_t bytes) {
    return (char *)mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
static char *trimmed() {
    char *pages = (char *)memset(map(BYTES + 81920), 1, BYTES + 81920);
    munmap(pages, 81920);
    return pages + 81920;
}
#define CASE(name, memory) struct name##_case { \\
    char *bytes = (char *)memset(memory, 1, BYTES); \\
    void frame() { for (size_t i = 0; i < BYTES; i += 64) bytes[i]++; } \\
}; CD_CLASS(places, name, name##_case)
CASE(heap, malloc(BYTES));
CASE(mapped, map(BYTES));
CASE(remapped, mremap(map(4096), 4096, BYTES, MREMAP_MAYMOVE));
CASE(partly_unmapped, trimmed());
CASE(in_thread, per_thread);
CASE(in_data, preset);
CASE(in_global, constructed.data());
"""


@needs_glibc_malloc
def test_memory_from_anywhere_counts_for_its_own_case_alone_and_is_evicted():
    options = ("--n", "1", "--caches", "L1=32K,L2=1M", "--set", "cache=warm,cold", "-o", "a.json")
    call("analyze", "--add", duel_file(PLACES, "a.cpp"), *options)
    warm, cold = (entries(duel) for duel in read("a.json")["duels"])
    assert len(warm) == 7
    for name, entry in warm.items():
        assert entry["bytes"] == pytest.approx(400000, rel=0.04), name
        assert entry["cache"]["levels"][1]["misses_per_frame"] < 60, name
        misses = cold[name]["cache"]["levels"][1]["misses_per_frame"]
        assert misses == pytest.approx(400000 / 64, rel=0.01), name


ASSETS = """
#include <fcntl.h>
#include <sys/mman.h>
static void *create(struct cd_duel *duel) {
    return mmap(0, 1 << 25, PROT_READ, MAP_PRIVATE, open("assets", O_RDONLY), 0);
}
static void frame(void *assets, struct cd_duel *duel) {
    for (size_t i = 0; i < 1 << 21; i += 4096) ((volatile char *)assets)[i];
}
CD_CASE(assets, a, .create = create, .frame = frame);
"""


def test_a_mapped_file_counts_as_far_as_it_is_read():
    Path("assets").write_bytes(b"x" * 2**25)
    (entry,) = duel_of(duel_file(ASSETS), "--n", "1", "--set", "cache=cold")["entries"]
    assert 2**21 <= entry["bytes"] < 2**23


SORTS = """
#include <algorithm>
#include <vector>
struct Depths {
    std::vector<float> depths;
    explicit Depths(cd_duel *duel) : depths(cd_size(duel)) { fill(duel); }
    void fill(cd_duel *duel) { for (float &depth : depths) depth = cd_random_float(duel); }
#ifdef FRESH
    void prepare(cd_duel *duel) { fill(duel); }
#endif
    void answer(cd_duel *duel) const { cd_answer(duel, "depths", depths); }
};
struct Library : Depths {
    using Depths::Depths;
    void frame() { std::sort(depths.begin(), depths.end()); }
};
struct Bubble : Depths {
    using Depths::Depths;
    void frame() {
        while (!std::is_sorted(depths.begin(), depths.end()))
            for (size_t i = 1; i < depths.size(); i++)
                if (depths[i] < depths[i - 1]) std::swap(depths[i], depths[i - 1]);
    }
};
CD_CLASS(sorts, library, Library);
CD_CLASS(sorts, bubble, Bubble);
"""


def test_no_winner_is_named_that_has_work_only_in_its_first_frame():
    source = duel_file(SORTS, "a.cpp")
    done, results = race("--add", source, "--n", "1k,2k")
    for duel in results["duels"]:
        library, bubble = duel["entries"]
        assert (duel["winner"], duel["outcome"]) == (None, "repeats_input")
        assert bubble["ns_per_frame"] < library["ns_per_frame"]
        assert bubble["fresh_ns_per_frame"] > 5 * library["fresh_ns_per_frame"]
    assert [it["repeats_input"] for it in results["sweeps"][0]["ranges"]] == [True]
    call("report", "results.json", "-o", "out")
    page = Path("out/index.html").read_text()
    for text in (done.stdout, call("summary", "results.json").stdout, page):
        assert "so library is" in text
        assert "bubble wins" not in text
    assert "Timed in both: 4." in call("compare", "results.json", "results.json").stdout
    assert duel_of(source, "--n", "1k", "--cflags", "-DFRESH")["winner"] == "library"


LAZY_TABLE = """
struct state { int has_table; };
static void *create(struct cd_duel *duel) { return calloc(1, sizeof(struct state)); }
static void toil(size_t steps) { for (volatile size_t i = 0; i < steps; i++) {} }
static void computes(void *state, struct cd_duel *duel) { toil(100 * cd_size(duel)); }
static void looks_up(void *opaque, struct cd_duel *duel) {
    struct state *state = opaque;
    toil(state->has_table ? 0 : 1000000);
    state->has_table = 1;
    toil(cd_size(duel));
}
CD_CASE(gamma, computes, .create = create, .frame = computes);
CD_CASE(gamma, looks_up, .create = create, .frame = looks_up);
"""


def test_a_table_that_is_filled_on_first_use_keeps_its_win():
    assert duel_of(duel_file(LAZY_TABLE), "--n", "5k")["winner"] == "looks_up"


FILLING = """
#include <list>
static void toil(size_t steps) { for (volatile size_t i = 0; i < steps; i = i + 1) {} }
struct Crowd {
    std::list<uint64_t> units;
    void prepare() {
        units.push_back(1);
        if (units.size() > MOST) units.pop_front();
    }
    void answer(cd_duel *duel) const { cd_answer(duel, "count", units.size()); }
};
struct Pairs : Crowd { void frame() { toil(units.size() * units.size() / 4 + 100); } };
struct Grid : Crowd { void frame() { toil(20000); } };
CD_CLASS(crowd, pairs, Pairs);
CD_CLASS(crowd, grid, Grid);
"""


@needs_glibc_malloc
def test_a_state_that_fills_up_is_timed_and_counted_once_it_is_full():
    duel = duel_of(duel_file(FILLING, "a.cpp"), "--n", "1", "--cflags", "-DMOST=1000")
    assert duel["winner"] == "grid"
    assert [it["bytes"] for it in duel["entries"]] == pytest.approx([24000] * 2, rel=0.02)
    assert not any("leak" in it for it in duel["warnings"])


def test_a_case_that_gets_slower_without_end_is_not_ranked():
    duel = duel_of(duel_file(FILLING, "a.cpp"), "--n", "1", "--cflags", "-DMOST=1000000000")
    assert [entry["reason_kind"] for entry in duel["entries"]] == ["untimed_work", None]


def learning_duel(early_steps, early_frames):
    """A case that is slow in its first frames, as one is whose branches have to be learned."""
    return duel_file(f"""
static uint64_t frames;
static void toil(int steps) {{ for (volatile int i = 0; i < steps; i++) {{}} }}
static void learns(void *state, struct cd_duel *duel) {{
    toil(frames++ < {early_frames} ? {early_steps} : 2000);
}}
static void steady(void *state, struct cd_duel *duel) {{ frames++; toil(100000); }}
static void answer(const void *state, struct cd_duel *duel) {{
    cd_answer_integer(duel, "n", frames);
}}
CD_CASE(learning, learns, .frame = learns, .answer = answer);
CD_CASE(learning, steady, .frame = steady, .answer = answer);
""")


@pytest.mark.parametrize(
    ("early_steps", "early_frames", "winner"),
    [(3000000, 3, None), (5000, 3, "learns"), (3000000, 1, "learns")],
    ids=["reverses", "harmless", "sets up once"],
)
def test_a_lead_that_is_learned_from_repeats_is_no_win(early_steps, early_frames, winner):
    assert duel_of(learning_duel(early_steps, early_frames), "--n", "1")["winner"] == winner


NORMALS = """
static float values[64];
static void frame(void *state, struct cd_duel *duel) {
    for (int i = 0; i < 6400; i++) values[i % 64] /= sqrtf(values[i % 64] * values[i % 64]);
    values[0] = FIRST;
}
static void answer(const void *state, struct cd_duel *duel) {
    cd_answer_integer(duel, "count", 64);
    cd_answer_floats(duel, "direction", values, 64);
}
CD_CASE(normals, a, .frame = frame, .answer = answer);
CD_CASE(normals, b, .frame = frame, .answer = answer);
"""


@pytest.mark.parametrize(("first", "is_unverified"), [("NAN", True), ("1", False)])
def test_an_answer_that_is_only_nan_verifies_nothing(first, is_unverified):
    options = (duel_file(NORMALS), "--cflags", f"-DFIRST={first}", "--n", "1")
    duel = duel_of(*options)
    assert [entry["unverified"] for entry in duel["entries"]] == [is_unverified] * 2
    assert any("'direction' is NaN" in it for it in duel["warnings"]) == is_unverified
    said = "unverified: only NaN in the answer 'direction'" if is_unverified else "ok"
    assert checked("--add", *options) == dict.fromkeys("ab", f"{said} in 1 trial")


JOBS = """
#include <pthread.h>
#include <semaphore.h>
static sem_t go, done;
static size_t posted, finished;
static void *work(void *unused) {
    for (; sem_wait(&go) == 0; sem_post(&done)) {
        for (volatile int i = 0; i < 1000000; i++) {}
    }
    return unused;
}
__attribute__((constructor)) static void start(void) {
    sem_init(&go, 0, 0), sem_init(&done, 0, 0);
    pthread_create(&(pthread_t){0}, NULL, work, NULL);
}
static void frame(void *state, struct cd_duel *duel) { posted++, sem_post(&go); }
static void answer(const void *state, struct cd_duel *duel) {
    for (; finished < posted; finished++) sem_wait(&done);
    cd_answer_integer(duel, "jobs", finished);
}
CD_CASE(jobs, a, .frame = frame, .answer = answer);
"""


def test_a_job_that_the_answer_waits_for_is_charged_and_not_taken_for_put_off_work():
    duel = duel_of(duel_file(JOBS), "--n", "1", "--set", "threads=1")
    assert (duel["clock"], duel["entries"][0]["status"]) == ("wall", "ok")
    assert duel["entries"][0]["ns_per_frame"] > 1e5
