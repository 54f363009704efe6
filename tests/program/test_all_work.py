"""All of a variant's work and memory counts, wherever and whenever it does it.

No test here races two real speeds. Each plants a cost that dwarfs the frame, and looks for it."""

import platform

import pytest
from driver import TINY, edited_starter, entries, is_sanitized, race

HEADERS = "".join(
    f"#include <{name}.h>\n"
    for name in ("fenv", "pthread", "semaphore", "stdlib", "time", "unistd")
)
BURN = """
static void burn(double ns) {
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1e9 + (now.tv_nsec - start.tv_nsec) < ns);
}
"""
ADVANCE = "struct cd_particle_step step) {\n    struct system *system = state;\n"
CREATED = "    system->count = count;\n"
EXPORT = "    const struct system *system = state;\n"


def particles(name="mine", *, helpers="", on_create="", on_frame="", on_export="", edits=()):
    """The starter, with planted code that runs only at the duel's size, to keep checks quick."""
    return edited_starter(
        "particles",
        name,
        ("/* Your layout goes here. */", HEADERS + BURN + helpers),
        (CREATED, f"{CREATED} if (count == 500) {{ {on_create}; }}"),
        (ADVANCE, f"{ADVANCE} if (system->count == 500) {{ {on_frame}; }}"),
        (EXPORT, f"{EXPORT} if (system->count == 500) {{ {on_export}; }}"),
        *edits,
    )


def duel_with(source, *selectors, variants="flag_skip,mine", **options):
    chosen = ("--add", source, "--n", "500", "--variant", variants, *selectors)
    return race(*chosen, **options)[1]["duels"][0]


WORKER = """
static sem_t go, done;
static void *work(void *unused) {
    for (;;) { sem_wait(&go); burn(3e5); sem_post(&done); }
    return unused;
}
static void start(void *(*body)(void *)) {
    sem_init(&go, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&(pthread_t){0}, NULL, body, NULL);
}
"""


@pytest.mark.parametrize(
    "planted",
    [
        {"on_frame": "usleep(300)"},
        {"on_frame": "static int frame; if (++frame % 100 == 0) usleep(30000)"},
        {
            "helpers": WORKER,
            "on_create": "start(work)",
            "on_frame": "sem_post(&go); sem_wait(&done)",
        },
        {"helpers": WORKER, "on_create": "start(work)", "on_frame": "sem_post(&go)"},
    ],
    ids=["sleeps", "sleeps now and then", "waits for a worker", "leaves work to a worker"],
)
def test_time_that_is_blocked_or_on_another_thread_counts(planted):
    duel = duel_with(particles(**planted))
    assert duel["clock"] == "wall"
    assert any(
        warning.startswith("mine blocked or worked on other") for warning in duel["warnings"]
    )
    assert min(min(process["wall_ns"]) for process in entries(duel)["mine"]["samples"]) > 1.4e5


def test_a_thread_that_never_rests_is_not_ranked():
    spinner = "static void *spin(void *unused) { for (;;) burn(1e6); return unused; }"
    source = particles(helpers=WORKER + spinner, on_create="start(spin)")
    duel = duel_with(source)
    assert entries(duel)["mine"]["reason_kind"] == "untimed_work"
    assert (duel["clock"], entries(duel)["flag_skip"]["status"]) == ("cpu", "ok")


def with_poller(interval_us, on_frame, job):
    poller = f"""
static void *poll_for_work(void *unused) {{
    for (;;) {{ usleep({interval_us}); while (sem_trywait(&go) == 0) {{ {job}; }} }}
    return unused;
}}"""
    return particles(helpers=WORKER + poller, on_create="start(poll_for_work)", on_frame=on_frame)


@pytest.mark.parametrize("interval_us", [2000, 30000])
def test_work_that_a_polling_thread_does_is_charged_or_not_ranked(interval_us):
    duel = duel_with(with_poller(interval_us, "sem_post(&go)", "burn(2e3)"))
    mine = entries(duel)["mine"]
    # On a busy core, the thread can wake within its own variant's samples.
    assert mine["reason_kind"] == "untimed_work" or mine["ns_per_frame"] > 2e3
    assert entries(duel)["flag_skip"]["status"] == "ok"


def test_a_variant_that_waits_for_its_polling_thread_is_ranked():
    source = with_poller(2000, "sem_post(&go); sem_wait(&done)", "burn(2e3); sem_post(&done)")
    assert entries(duel_with(source, variants="mine"))["mine"]["status"] == "ok"


def test_periodic_work_that_a_variant_waits_for_is_charged_and_ranked():
    hand_over = "static int frame; if (++frame % 100 == 0) { sem_post(&go); sem_wait(&done); }"
    source = particles(helpers=WORKER, on_create="start(work)", on_frame=f"burn(2e3); {hand_over}")
    mine = entries(duel_with(source, variants="mine"))["mine"]
    assert mine["status"] == "ok"
    assert mine["ns_per_frame"] > 4.5e3


@pytest.mark.parametrize(("frame_ns", "period"), [(2e4, 60), (2e4, 128), (6e5, 60), (3e6, 100)])
def test_every_sample_has_its_share_of_periodic_work(frame_ns, period):
    hitch = f"if (++frame % {period} == 0) burn({period * frame_ns})"
    source = particles(on_frame=f"burn({frame_ns}); static int frame; {hitch}")
    mine = entries(duel_with(source, "--frame-limit", "1s"))["mine"]
    assert min(min(process["cpu_ns"]) for process in mine["samples"]) > 1.8 * frame_ns
    assert mine["frame_ns"]["p50"] < mine["ns_per_frame"] < mine["frame_ns"]["max"]


def test_a_duel_says_where_frames_were_too_slow_to_show_periodic_work():
    duel = duel_with(particles(on_frame="burn(4.5e7)"), "--frame-limit", "1s")
    assert any("too slow to play 128" in it and "time of mine." in it for it in duel["warnings"])


@pytest.mark.parametrize("export", ["burn(owed); owed = 0", "burn(owed)"], ids=["stores", "not"])
def test_work_that_is_put_off_until_the_export_is_not_ranked(export):
    source = particles(helpers="static double owed;", on_frame="owed += 2e4", on_export=export)
    duel = duel_with(source)
    mine = entries(duel)["mine"]
    assert (mine["status"], mine["reason_kind"], duel["winner"]) == (
        "skipped",
        "untimed_work",
        None,
    )


def test_an_export_that_is_merely_slow_is_no_fault():
    assert entries(duel_with(particles(on_export="burn(2e6)")))["mine"]["status"] == "ok"


def test_an_export_that_slows_down_up_to_a_point_is_no_fault():
    source = particles(
        helpers="static double scatter;",
        on_frame="scatter += scatter < 1e5 ? 1e3 : 0",
        on_export="burn(scatter)",
    )
    assert entries(duel_with(source))["mine"]["status"] == "ok"


def test_work_that_is_put_off_until_the_next_lookup_is_timed_in_insert():
    source = edited_starter(
        "manager",
        "mine",
        ("#include <cacheduel/manager.h>\n", "#include <cacheduel/manager.h>\n" + HEADERS + BURN),
        (
            "const uint64_t *keys, size_t count, uint64_t *tags) {\n",
            "const uint64_t *keys, size_t count, uint64_t *tags) {\n if (count == 1) burn(3e5);\n",
        ),
    )
    selectors = ("--add", source, "--scenario", "insert", "--n", "20", "--variant", "mine")
    assert entries(race(*selectors)[1]["duels"][0])["mine"]["ns_per_frame"] > 2.9e5


IN_A_STATIC_ARRAY = (
    (
        "    struct slot slots[];\n};",
        "    struct slot *slots;\n};\nstatic struct slot all[200000];",
    ),
    (" + count * sizeof(struct slot)", ""),
    (
        "    system->allocator = allocator;",
        "    system->allocator = allocator; system->slots = all;",
    ),
)


def test_the_part_of_a_static_array_that_is_used_counts_as_bytes():
    found = entries(duel_with(particles(edits=IN_A_STATIC_ARRAY)))
    assert found["mine"]["bytes"] == pytest.approx(found["flag_skip"]["bytes"], rel=0.02)
    assert found["mine"]["peak_bytes"] >= found["mine"]["bytes"]


def test_entries_do_not_share_a_static_array():
    duel = duel_with(particles(edits=IN_A_STATIC_ARRAY), variants="mine,mine")
    assert [entry["status"] for entry in duel["entries"]] == ["ok", "ok"]


@pytest.mark.parametrize(("count", "release"), [(30, "free(system)"), (500, "(void)system")])
def test_memory_from_malloc_counts_as_bytes(count, release):
    if is_sanitized():
        pytest.skip("ASan's malloc gives no figures")
    source = particles(
        edits=(
            ("cd_allocate(allocator, 1, bytes_for(count))", "malloc(bytes_for(count))"),
            ("cd_release(system->allocator, system, 1, bytes_for(system->count))", release),
        )
    )
    found = entries(race("--add", source, "--n", count, "--variant", "mine")[1]["duels"][0])
    assert found["mine"]["bytes"] == pytest.approx(28 * count, abs=100)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it sets x86's flush-to-zero bit")
def test_a_floating_point_mode_stays_with_the_variant_that_set_it():
    flushes = "(__builtin_ia32_stmxcsr() & 0x8000)"
    setter = particles(
        "setter",
        on_create="__builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8000)",
        on_frame=f"if (!{flushes}) abort()",
    )
    loader = particles(
        "loader",
        helpers="__attribute__((constructor)) static void load(void) { fesetround(FE_UPWARD); }",
    )
    mine = particles(on_frame=f"if ({flushes} || fegetround() != FE_TONEAREST) abort()")
    duel = duel_with(mine, "--add", setter, "--add", loader, variants="setter,loader,mine")
    assert [entry["status"] for entry in duel["entries"]] == ["ok"] * 3


def test_a_slow_early_frame_does_not_get_a_close_rival_shorter_samples():
    steady = particles("steady", on_frame="burn(2e4)")
    late_start = particles(on_frame="static int frame; burn(++frame == 2 ? 1e6 : 2e4)")
    duel = duel_with(late_start, "--add", steady, variants="steady,mine")
    (schedule,) = {(it["frames_per_sample"], it["warm_up_frames"]) for it in duel["entries"]}
    assert schedule[0] > 1


def test_a_cold_duel_says_which_entry_forces_the_sweep_on_all():
    edits = [(".kind =", ".allocates_elsewhere = true, .kind =")]
    added = ("--add", edited_starter("particles", "mine", *edits), "--caches", "L1=32K,L2=256K")
    warm, cold = race(*TINY, *added, "--set", "cache=warm,cold")[1]["duels"]
    (flushed,) = race(*TINY, "--set", "cache=cold")[1]["duels"]
    sweeps = [[it for it in duel["warnings"] if "sweeping" in it] for duel in (warm, cold, flushed)]
    assert list(map(len, sweeps)) == [0, 1, 0]
    assert sweeps[1][0].startswith("mine allocates")
