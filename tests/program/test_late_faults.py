"""Faults that show only after many frames, or at the ends of what a contract allows."""

import os
import re
import shlex

import pytest
from driver import ROOT, call, edited_starter, entries, is_sanitized, race

ADVANCE = "struct cd_particle_step step) {\n    struct system *system = state;\n"


def particles(on_frame, path=None):
    planted = f"{ADVANCE} static size_t frame; size_t now = frame++; {on_frame};"
    include = ("/* Your layout goes here. */", "#include <stdlib.h>")
    return edited_starter("particles", "mine", (ADVANCE, planted), include, path=path)


def failure_repeats(printed):
    """Runs the command that the output names, which must fail in the same words."""
    reason, command = re.search(r"failed: (.*)\. To repeat it: cacheduel (.*)", printed).groups()
    # A run may have compared it with any verified rival, where check takes the reference.
    assert re.sub(r" in \w+$", "", reason) in call(*shlex.split(command), status=1).stdout
    return reason


@pytest.mark.parametrize(
    ("fault", "finding"),
    [
        ("if (system->count == 40 && now >= 90) return", "wrong answer in frame 90: particle"),
        ("if (system->count == 40 && now == 90) exit(0)", "crashed in frame 90:"),
        ("if (system->count < 40 && now >= 256) return", "wrong answer in frame 25"),
    ],
)
def test_a_fault_after_the_first_frames_fails_with_its_true_frame(fault, finding):
    done, results = race(
        "--add", particles(fault), "--n", "40", "--variant", "mine,bitset", status=1
    )
    assert finding in failure_repeats(done.stdout)
    assert results["duels"][0]["winner"] is None


def test_the_command_that_repeats_a_failure_has_its_folder_flags_and_trace():
    source = edited_starter("collision", "mine", ("a + 1", "a + STEP"), path="my folder/mine.c")
    adding = ("--add", source, "--cflags", "-DSTEP='(1 + (count > 12))'", "--variant", "mine")
    trace = ("--trace", ROOT / "examples/skirmish.csv", "--set", "radius=9")
    assert "is missing" in failure_repeats(call("check", *adding, *trace, status=1).stdout)
    done, results = race(*adding, "--n", "50", status=1)
    failure_repeats(done.stdout)
    saved = entries(results["duels"][0])["mine"]["reason"]
    assert re.search(r"--add \.{3}\w{12}/mine\.c --cflags \.{3}\w{12}$", saved)


GENERATIONS = """
#include <cacheduel/manager.h>
struct slot { struct cd_object object; uint32_t generation; bool live; };
static struct slot slots[4096];
static size_t used;
static void *create(const struct cd_allocator *allocator, const struct cd_manager_setup *setup) {
    used = 0;
    return slots;
}
static uint64_t tag_of(uint64_t handle) {
    struct slot *slot = &slots[(uint32_t)handle % 4096];
    return slot->live && slot->generation == handle >> 32 && handle ? slot->object.tag : 0;
}
static bool issue(void *state, const struct cd_object *objects, size_t count, uint64_t *handles) {
    for (size_t i = 0, at = 1; i < count; i++) {
        while (slots[at].live) at++;
        used = at > used ? at : used;
        slots[at] = (struct slot){objects[i], (slots[at].generation + 1) % (1ULL << BITS), true};
        handles[i] = (uint64_t)slots[at].generation << 32 | at;
    }
    return true;
}
static void erase(void *state, const uint64_t *keys, size_t count) {
    for (size_t i = 0; i < count; i++) if (tag_of(keys[i])) slots[(uint32_t)keys[i]].live = false;
}
static void find(const void *state, const uint64_t *keys, size_t count, uint64_t *tags) {
    for (size_t i = 0; i < count; i++) tags[i] = tag_of(keys[i]);
}
static void follow(const void *state, const uint64_t *links, size_t count, uint64_t *tags) {
    for (size_t i = 0; i < count; i++) tags[i] = tag_of(links[i] ^ (i ? tags[i - 1] : 0));
}
static void iterate(void *state) {
    for (size_t at = 1; at <= used; at++) cd_object_update(&slots[at].object);
}
static size_t export_all(const void *state, struct cd_object *objects) {
    size_t count = 0;
    for (size_t at = 1; at <= used; at++) if (slots[at].live) objects[count++] = slots[at].object;
    return count;
}
static void destroy(void *state) {}
static const struct cd_manager_operations operations = {
    create, iterate, find, follow, NULL, erase, export_all, destroy, issue};
CD_VARIANT(manager, mine, operations, .kind = CD_USER);
"""


@pytest.mark.parametrize(
    ("bits", "frames", "status"), [(8, 600, 1), (16, 68000, 1), (32, 68000, 0)]
)
def test_a_generation_that_wraps_brings_a_stale_handle_back(bits, frames, status, tmp_path):
    (tmp_path / "mine.c").write_text(GENERATIONS)
    adding = ("--add", "mine.c", "--cflags", f"-DBITS={bits}", "--variant", "mine")
    trial = ("--scenario", "handle_edge_cases", "--n", "3", "--frames", frames)
    assert ("but 0 in vector" in call("check", *adding, *trial, status=status).stdout) == bool(
        status
    )


SCALE = "scene->nodes[ids[i]].given.local.rows[0].at[0]"
NARROW = [
    ("particles", "system->slots[ids[i]]", "system->slots[(uint16_t)ids[i]]", "--n 66000"),
    ("particles", ADVANCE, ADVANCE + "static uint16_t n; if (!++n) return;", "--frames 68000"),
    ("particles", "i < count; i++", "i < count && i < system->count; i++", "edge_cases"),
    ("collision", "if (cd_are_near(", "if (pairs->count < 30000 && cd_are_near(", "edge_cases"),
    ("manager", ".id == id ?", ".id << 32 == id << 32 ?", "edge_cases"),
    ("manager", ".id == id ?", ".id >> 32 == id >> 32 ?", "--scenario"),
    (
        "pool",
        "= sparks[i];",
        "= sparks[i], pool->slots[handles[i]].frames_left &= INT32_MAX;",
        "edge_cases",
    ),
    ("scenegraph", "= locals[i];", f"= locals[i], {SCALE} = (int){SCALE} % 2;", "edge_cases"),
]


@pytest.mark.parametrize(("pattern", "old", "new", "where"), NARROW)
def test_a_variant_that_takes_less_than_the_contract_allows_fails(pattern, old, new, where):
    source = edited_starter(pattern, "mine", (old, new))
    printed = call("check", "--add", source, "--variant", "mine", status=1).stdout
    assert "wrong answer" in printed
    assert where in printed


def test_a_write_just_past_a_block_fails():
    if is_sanitized():
        pytest.skip("ASan reports it first")
    source = particles("system->slots[system->count].live = true")
    printed = call("check", "--add", source, "--variant", "mine", "--n", "7", status=1).stdout
    assert "wrote past the end of a 212-byte block" in failure_repeats(printed)


@pytest.mark.parametrize(("factor", "is_rounding"), [("1.0000001f", True), ("1.01f", False)])
def test_rounding_is_named(factor, is_rounding):
    adding = ("--add", particles(f"step.dt *= {factor}"), "--variant", "mine", "--n", "100")
    assert ("only by rounding" in call("check", *adding, status=1).stdout) == is_rounding


def test_a_run_says_when_thread_safety_was_not_checked():
    unchecked = "thread safety was not checked"
    selectors = ("history", "--n", "20", "--variant", "ring")
    assert any(unchecked in it for it in race(*selectors)[1]["duels"][0]["warnings"])
    assert unchecked in call("check", *selectors).stdout
    with_threads = (*selectors, "--scenario", "tick,contended")
    cpus = os.sched_getaffinity(0)
    assert (unchecked in call("check", *with_threads).stdout) == (len(cpus) == 1)
    assert unchecked in call("check", *with_threads, under=("taskset", "-c", min(cpus))).stdout
