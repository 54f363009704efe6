#include "measure.h"

#include "clock.h"
#include "pages.h"
#include "random.h"
#include "sampler.h"
#include "verdict.h"

#include <math.h>

/* An interval from fewer is too unsteady to stop on. */
enum { PROCESSES_BEFORE_STOPPING_ON_PRECISION = 10 };

/* The first process plays pilots and counts events, so only the others play the same frames. */
enum { PROCESS_OF_FIRST_TAKE = 1 };

/* Single frames get this share of a duel's time on top of it, and a take at least this long. */
#define SINGLE_FRAME_SHARE 0.5
#define LEAST_TAKE_SECONDS 0.012

/* What a process finds out about an entry, in shared pages. */
struct finding {
    struct schedule schedule;
    struct samples samples;
    double counters[COUNTER_COUNT];
};

struct heat {
    const struct arena *arena;
    const struct duel *duel;
    uint64_t seed;
    size_t runners[ENTRY_LIMIT]; /* the entries that are still ok */
    size_t count;
    struct finding *findings; /* by runner */
    double *takes;            /* by entry */
    double take_seconds;
    struct conditions *conditions;
};

static void count_events(struct player *player, struct finding *finding, struct elapsed empty_lap) {
    const struct counter_plan *plan = &player->setup.arena->rig->counters;
    for (const struct counter_pass *pass = plan->passes; pass < plan->passes + plan->pass_count;
         pass++) {
        struct crew_counters counters;
        if (!crew_counters_open(&counters, pass, player->setup.crew, player_threads(player))) {
            continue;
        }
        take_sample(player, &finding->schedule, empty_lap, &counters);
        double sums[GROUP_LIMIT];
        crew_counters_close(&counters, sums);
        for (size_t i = 0; i < pass->count; i++) {
            finding->counters[pass->counters[i]] = sums[i] / (double)finding->schedule.frames;
        }
    }
}

static void run_rounds(const struct heat *heat, struct player *players, struct elapsed empty_lap) {
    size_t rounds = heat->arena->rig->preset->rounds;
    for (size_t round = 0; round < rounds; round++) {
        /* An odd step, so that slow entries, which run the first round only, get other orders. */
        size_t order[ENTRY_LIMIT];
        balanced_order(digest_text(heat->seed, "rounds"),
                       heat->duel->processes * (rounds | 1) + round, heat->count, order);
        for (size_t i = 0; i < heat->count; i++) {
            struct finding *finding = &heat->findings[order[i]];
            if (round < finding->schedule.rounds) {
                struct sample sample =
                    take_sample(&players[order[i]], &finding->schedule, empty_lap, NULL);
                finding->samples.cpu_ns[round] = sample.time.cpu_ns;
                finding->samples.wall_ns[round] = sample.time.wall_ns;
                finding->samples.stopwatch_ns = sample.stopwatch_ns;
            }
        }
    }
}

static size_t single_frames_of(const struct heat *heat, const struct entry *entry) {
    return frames_in_a_take(heat->arena, entry->schedule.frame_seconds, heat->take_seconds);
}

static double *takes_of(const struct heat *heat, size_t entry) {
    return heat->takes + entry * TAKES * longest_take(heat->arena->trial);
}

static void run_takes(const struct heat *heat, struct player *players) {
    size_t take = heat->duel->processes - PROCESS_OF_FIRST_TAKE;
    for (size_t i = 0; take < TAKES && i < heat->count; i++) {
        const struct entry *entry = &heat->duel->entries[heat->runners[i]];
        size_t frames = single_frames_of(heat, entry);
        if (frames > 0) {
            time_frames_singly(&players[i], entry->schedule.warm_up_frames, frames,
                               takes_of(heat, heat->runners[i]) + take * frames);
        }
    }
}

__attribute__((noinline)) static void run_heat(struct watch *watch, const struct heat *heat) {
    struct crew crew;
    arena_muster(heat->arena, watch, &crew);
    struct player_buffers buffers = {0};
    struct player *players = must_allocate(heat->count, sizeof *players);
    struct elapsed empty_lap = measure_empty_lap();

    /* If one entry needs it, all get it, since it takes their input and code out too. */
    bool sweeps = false;
    for (size_t i = 0; i < heat->count; i++) {
        sweeps |= heat->duel->entries[heat->runners[i]].variant->allocates_elsewhere;
    }

    /* Pages that are touched first are placed differently, so each entry takes its turn. */
    size_t order[ENTRY_LIMIT];
    balanced_order(digest_text(heat->seed, "pages"), heat->duel->processes, heat->count, order);
    for (size_t i = 0; i < heat->count; i++) {
        size_t runner = order[i];
        const struct entry *entry = &heat->duel->entries[heat->runners[runner]];
        uint64_t heap_seed = digest_word(digest_word(heat->seed, heat->duel->processes), runner);
        player_open(&players[runner],
                    &(struct player_setup){heat->arena, entry->variant, watch, runner, &buffers,
                                           heap_seed, entry->appetite.heap.demand, &crew, sweeps});
        if (heat->findings[runner].schedule.frames == 0) {
            heat->findings[runner].schedule =
                choose_schedule(&players[runner], &entry->appetite, empty_lap);
        }
    }
    run_rounds(heat, players, empty_lap);
    /* Apart from the timed samples, since starting and stopping counters costs microseconds. */
    for (size_t i = 0; heat->duel->processes == 0 && i < heat->count; i++) {
        count_events(&players[i], &heat->findings[i], empty_lap);
    }
    yardsticks_time(heat->conditions->yardstick_ns);
    run_takes(heat, players);
    if (heat->duel->by_wall_clock) {
        heat->conditions->crew_waiting_ratio = crew_waiting_ratio(&crew);
    }
    /* The kernel frees the heaps faster than variants would. */
    watch_abandon(watch, STATUS_OK, "done");
}

static void start_heat(struct watch *watch, void *context) {
    const struct heat *heat = context;

    /* A child inherits the parent's stack address; this gives each another. */
    struct random random = {digest_word(heat->seed, heat->duel->processes)};
    volatile char padding[1 + 16 * random_below(&random, 256)];
    padding[0] = 0;
    run_heat(watch, heat);
    (void)padding[0];
}

static void line_up(struct heat *heat) {
    heat->count = 0;
    for (size_t i = 0; i < heat->duel->count; i++) {
        const struct entry *entry = &heat->duel->entries[i];
        if (entry->status == STATUS_OK) {
            struct finding *finding = &heat->findings[heat->count];
            *finding = (struct finding){.schedule = entry->schedule};
            memcpy(finding->counters, entry->counters, sizeof finding->counters);
            heat->runners[heat->count++] = i;
        }
    }
}

/* What the process that just ended spent on single frames, roughly. */
static double seconds_of_take(const struct heat *heat) {
    double seconds = 0;
    for (size_t i = 0; heat->duel->processes - PROCESS_OF_FIRST_TAKE < TAKES && i < heat->count;
         i++) {
        const struct entry *entry = &heat->duel->entries[heat->runners[i]];
        seconds += entry->schedule.frame_seconds * (double)single_frames_of(heat, entry);
    }
    return seconds;
}

static void keep_findings(const struct heat *heat, struct duel *duel) {
    for (size_t i = 0; i < heat->count; i++) {
        struct entry *entry = &duel->entries[heat->runners[i]];
        entry->schedule = heat->findings[i].schedule;
        entry->samples[duel->processes] = heat->findings[i].samples;
        memcpy(entry->counters, heat->findings[i].counters, sizeof entry->counters);
    }
    duel->conditions[duel->processes++] = *heat->conditions;
}

/* Never on who is ahead, which would turn noise into winners. Always after a pair of processes,
 * whose orders mirror each other. */
static bool may_stop(const struct duel *duel, const struct preset *preset, bool out_of_time) {
    if (duel->processes < FEWEST_PROCESSES || duel->processes % 2 != 0) {
        return false;
    }
    return duel->processes >= MOST_PROCESSES || out_of_time ||
           (duel->processes >= PROCESSES_BEFORE_STOPPING_ON_PRECISION &&
            widest_margin(duel) <= preset->precision);
}

bool measure_duel(const struct arena *arena, struct duel *duel, double seconds,
                  struct failure *failure) {
    double deadline = wall_seconds() + seconds;
    double take_seconds = SINGLE_FRAME_SHARE * seconds /
                          (double)(TAKES * size_max(duel_count_with(duel, STATUS_OK), 1));
    size_t takes_bytes = duel->count * TAKES * longest_take(arena->trial) * sizeof(double);
    /* Seeded by the clock: layouts and orders are noise to average over, not input to repeat. */
    struct heat heat = {.arena = arena,
                        .duel = duel,
                        .seed = digest_bytes(0, &deadline, sizeof deadline),
                        .findings = pages_map_shared(duel->count * sizeof *heat.findings),
                        .takes = pages_map_shared(takes_bytes),
                        .take_seconds = fmax(take_seconds, LEAST_TAKE_SECONDS),
                        .conditions = pages_map_shared(sizeof *heat.conditions)};
    yardsticks_prepare();
    struct outcome outcome = {0};
    for (line_up(&heat);
         heat.count > 0 && !may_stop(duel, arena->rig->preset, wall_seconds() > deadline);
         line_up(&heat)) {
        outcome = watch_run(start_heat, &heat);
        struct entry *blamed = &duel->entries[heat.runners[outcome.entry]];
        if (outcome.aborted) {
            break;
        }
        if (outcome.status == STATUS_OK) {
            deadline += seconds_of_take(&heat);
            keep_findings(&heat, duel);
        } else if (outcome.status == STATUS_FAILED) {
            entry_fail(blamed, &duel->trial, "run", outcome.reason.message);
        } else {
            entry_drop(blamed, STATUS_SKIPPED, "%s",
                       outcome.too_slow ? "too slow to create" : outcome.reason.message);
        }
    }
    for (size_t i = 0; !outcome.aborted && i < heat.count; i++) {
        struct entry *entry = &duel->entries[heat.runners[i]];
        entry->frame_times =
            summarize_takes(takes_of(&heat, heat.runners[i]), single_frames_of(&heat, entry));
    }
    pages_unmap_shared(heat.conditions, sizeof *heat.conditions);
    pages_unmap_shared(heat.takes, takes_bytes);
    pages_unmap_shared(heat.findings, duel->count * sizeof *heat.findings);
    return !outcome.aborted || FAIL(failure, "%s", outcome.reason.message);
}
