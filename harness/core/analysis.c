#include "analysis.h"

#include "host.h"
#include "pages.h"

#include <stdlib.h>

/* Counts of accesses decide how many frames are played, and never the clock, so that a second run
 * plays the same ones. */
enum { ACCESSES_WANTED = 500000, MOST_WARM_UP_FRAMES = 4, MOST_FRAMES = 64 };

/* A first frame may set up what the others only keep in order. */
enum { FIRST_FRAME_ALLOWANCE = 2 };

enum { TRACING_SLOWDOWN = 100, HEAP_AND_MODEL_FACTOR = 8 };

struct job {
    const struct analyst *analyst;
    const struct trial *trial;
    const struct cd_variant *timed, *traced;
    struct findings *findings;
};

static void prepare(struct player *player, size_t wanted) {
    const struct arena *arena = player->setup.arena;
    player_announce(player, PLAYING, TRACING_SLOWDOWN * rig_hang_limit(arena->rig, arena->trial),
                    false);
    player_prepare(player, wanted);
}

/* Plays the first frame, and returns how many accesses a later one makes, roughly. */
static uint64_t size_up(struct tracer *tracer, struct player *player) {
    const struct rig *rig = player->setup.arena->rig;
    uint64_t most = rig->default_sizes
                        ? rig->preset->most_accesses / trial_cycle(player->stage.trial)
                        : UINT64_MAX / FIRST_FRAME_ALLOWANCE;
    prepare(player, 1);
    uint64_t accesses = tracer_count_frame(tracer, FIRST_FRAME_ALLOWANCE * most);
    if (accesses > (uint64_t)FIRST_FRAME_ALLOWANCE * ACCESSES_WANTED && accesses <= most) {
        return accesses; /* another look would decide nothing */
    }
    prepare(player, 1);
    return tracer_count_frame(tracer, most);
}

/* In the order of a timed sample: input, preload, warm-up, and the frames that count. */
static void play_sample(struct tracer *tracer, struct player *player, uint64_t accesses) {
    const struct trial *trial = player->stage.trial;
    size_t affordable = size_max(1, ACCESSES_WANTED / size_max(accesses, 1));
    /* A trace is timed over and over, so its rows have been seen before. */
    size_t warm_up = trial->trace ? trial_cycle(trial) : size_min(affordable, MOST_WARM_UP_FRAMES);
    size_t total = warm_up + round_up(size_min(affordable, MOST_FRAMES), trial_cycle(trial));
    for (size_t frame = 0; frame < total; frame++) {
        bool needs_input = player->ready == 0;
        prepare(player, total - frame);
        if (needs_input) {
            tracer_place_input(tracer);
        }
        if (frame == 0) {
            tracer_place_heap(tracer, PLACE_KNOWN);
        }
        if (frame == warm_up) {
            tracer_start_counting(tracer);
        }
        if (frame >= warm_up && trial_is_cold(trial)) {
            tracer_place_heap(tracer, PLACE_FLUSHED);
        }
        tracer_simulate_frame(tracer, frame + 1 == total);
    }
}

__attribute__((noinline)) static void analyze(struct watch *watch, const struct job *job) {
    const struct analyst *analyst = job->analyst;
    struct player *player = must_allocate(1, sizeof *player);
    const struct traced_library *library = traced_library_of(&analyst->code, job->timed);
    struct tracer *tracer = tracer_start(&library->module, library->tap, player, job->findings);
    struct arena arena = {analyst->rig, job->trial, job->trial->workload->make_world(job->trial)};
    struct player_buffers buffers = {0};
    struct player_setup setup = {&arena,
                                 job->timed,
                                 watch,
                                 .buffers = &buffers,
                                 .heap_seed = job->trial->seed,
                                 .purpose = HEAP_SIMULATED};
    setup.expected = player_rehearse(&setup);
    setup.variant = job->traced;
    setup.allocator = tracer_allocator(tracer);
    setup.onlooker = tracer_onlooker(tracer);
    player_open(player, &setup);
    uint64_t accesses = size_up(tracer, player);
    size_t unsimulated = player->frame;
    tracer_start_model(tracer, &analyst->geometry);
    play_sample(tracer, player, accesses);
    job->findings->warm_up_frames += unsimulated;
    if (job->findings->profile.accesses == 0) {
        watch_abandon(watch, STATUS_SKIPPED,
                      "no access was traced; its frames do nothing, or this compiler cannot trace");
    }
    watch_abandon(watch, STATUS_OK, "done");
}

/* The kernel starts each process's stack at another offset in its page, and so in other sets. */
static void analyze_on_aligned_stack(struct watch *watch, void *job) {
    volatile char padding[1 + (uintptr_t)__builtin_frame_address(0) % SMALL_PAGE];
    padding[0] = 0;
    analyze(watch, job);
    (void)padding[0];
}

struct task {
    const struct analyst *analyst;
    const struct study *study;
    size_t entry;
};

static void analyze_entry(void *tasks, size_t index) {
    const struct task *task = (const struct task *)tasks + index;
    const struct entry *entry = &task->study->duel->entries[task->entry];
    struct analysis *analysis = &task->study->analyses[task->entry];
    struct job job = {task->analyst, &task->study->duel->trial, entry->variant,
                      traced_build_of(&task->analyst->code, entry->variant), &analysis->findings};
    struct outcome outcome = {.status = STATUS_SKIPPED};
    if (trial_threads(job.trial) > 1) {
        describe_failure(&outcome.reason, "the model has one core, and this duel has threads");
    } else if (entry->variant->allocates_elsewhere && trial_is_cold(job.trial)) {
        describe_failure(&outcome.reason,
                         "the model cannot flush memory that it allocates elsewhere");
    } else if (!job.traced) {
        describe_failure(&outcome.reason,
                         addition_of(entry->variant)
                             ? "it came built; give --add its source to have it traced"
                             : "it has no traced build");
    } else if (entry->status == STATUS_OK) {
        outcome = watch_run(analyze_on_aligned_stack, &job);
    }
    analysis->outcome = outcome;
}

/* Nothing is timed, so entries run side by side, as far as CPUs and memory go. */
static size_t helpers_for(const struct rig *rig, const struct trial *trial) {
    size_t bytes =
        trial->n * HEAP_AND_MODEL_FACTOR * trial_item_bytes(trial) + trial_harness_bytes(trial, 1);
    return size_max(1, size_min(usable_cpu_count(), rig->memory / size_max(bytes, 1)));
}

/* So that no CPU is left waiting for one long task at the end. */
static int largest_first(const void *left, const void *right) {
    const struct task *a = left;
    const struct task *b = right;
    size_t a_size = a->study->duel->trial.n;
    size_t b_size = b->study->duel->trial.n;
    return a_size != b_size ? (a_size < b_size) - (a_size > b_size)
                            : (a->entry > b->entry) - (a->entry < b->entry);
}

bool analyze_duels(const struct analyst *analyst, struct study *studies, size_t count,
                   struct failure *failure) {
    struct task *tasks = must_allocate(count * ENTRY_LIMIT, sizeof *tasks);
    size_t task_count = 0;
    size_t helpers = SIZE_MAX;
    for (struct study *study = studies; study < studies + count; study++) {
        study->analyses = pages_map_shared(study->duel->count * sizeof *study->analyses);
        helpers = size_min(helpers, helpers_for(analyst->rig, &study->duel->trial));
        for (size_t i = 0; i < study->duel->count; i++) {
            study->analyses[i].outcome = (struct outcome){
                .aborted = true, .reason = {"a process was lost, perhaps for want of memory"}};
            tasks[task_count++] = (struct task){analyst, study, i};
        }
    }
    qsort(tasks, task_count, sizeof *tasks, largest_first);
    children_share_out(analyze_entry, tasks, task_count, size_min(task_count, helpers));
    bool complete = !interrupted() || FAIL(failure, "interrupted");
    for (size_t i = 0; complete && i < task_count; i++) {
        const struct outcome *outcome = &tasks[i].study->analyses[tasks[i].entry].outcome;
        complete = !outcome->aborted || FAIL(failure, "%s", outcome->reason.message);
    }
    free(tasks);
    return complete;
}

void analyses_free(const struct study *study) {
    if (study->analyses) {
        pages_unmap_shared(study->analyses, study->duel->count * sizeof *study->analyses);
    }
}
