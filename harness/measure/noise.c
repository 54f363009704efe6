#include "measure/noise.h"

#include "input/recording.h"
#include "stats/period.h"

#include <stdlib.h>

/* Wall time over CPU time above this means that something else ran on the core. */
#define SHARED_CORE_RATIO 1.25
#define STOPWATCH_SHARE_WORTH_A_WARNING 0.5

#define DRIFT_WORTH_A_WARNING 1.2

enum { DUELS_TO_SHOW_DRIFT = 10 };

/* A modern predictor holds tens of thousands of branch outcomes. */
enum { ROWS_BEYOND_LEARNING = 50000 };

/* Short samples can all fall between a neighbour's turns, so whole processes count too. */
static double waiting_ratio(const struct measurement *measurement) {
    double wall = measurement->busy.wall_ns;
    double cpu = measurement->busy.cpu_ns;
    FOR_EACH(entry, measurement->duel->result.entries) {
        FOR_EACH(samples, entry->samples) {
            for (size_t round = 0; round < samples->cpu_ns.count; round++) {
                wall += samples->wall_ns.items[round] * (double)entry->frames_per_sample;
                cpu += samples->cpu_ns.items[round] * (double)entry->frames_per_sample;
            }
        }
    }
    return cpu > 0 ? wall / cpu : 1;
}

void check_for_shared_core(const struct measurement *measurement) {
    struct duel *duel = measurement->duel;
    const number_list *team_waiting_ratios = &measurement->team_waiting_ratios;
    /* By the wall clock, waiting is part of the work, so the samples cannot tell. */
    bool by_wall_clock = duel->result.clock == TIMED_BY_WALL;
    double ratio = by_wall_clock && team_waiting_ratios->count > 0
                       ? median(team_waiting_ratios->items, team_waiting_ratios->count)
                       : waiting_ratio(measurement);
    if (ratio > SHARED_CORE_RATIO) {
        /* Wall time counts a neighbour's work too, and most of all for those that wait at barriers.
         */
        duel->result.spoiled = by_wall_clock;
        duel_warn(duel, &(struct warning){by_wall_clock ? WARNING_SPOILED : WARNING_SHARED_CORE,
                                          .ratio = ratio});
    }
}

static bool is_lost_in_stopwatch(const struct entry *entry, const struct measured_entry *measured) {
    (void)measured;
    return entry->result->samples.items[0].stopwatch_ns >
           STOPWATCH_SHARE_WORTH_A_WARNING * entry->result->ns_per_frame;
}

static bool waits(const struct entry *entry, const struct measured_entry *measured) {
    (void)entry;
    return entry_waits(measured);
}

static bool played_too_few_frames(const struct entry *entry,
                                  const struct measured_entry *measured) {
    return (entry->result->contender || entry->variant->kind == CD_USER) &&
           size_max(measured->scrutiny.profile.frames, entry->result->frames_per_sample) <
               LONGEST_PERIOD;
}

/* One warning that names all the timed entries to which it applies, if there are any. */
static void warn_of_entries(const struct measurement *measurement, struct warning warning,
                            bool (*applies)(const struct entry *, const struct measured_entry *)) {
    struct duel *duel = measurement->duel;
    for (size_t i = 0; i < duel->entries.count; i++) {
        const struct entry *entry = &duel->entries.items[i];
        if (entry_was_timed(entry->result) && applies(entry, &measurement->entries[i])) {
            text_append(warning.text, sizeof warning.text, "%s%s", *warning.text ? ", " : "",
                        entry->result->label);
        }
    }
    if (*warning.text) {
        duel_warn(duel, &warning);
    }
}

static void warn_of_placement(struct duel *duel) {
    const struct thread_placement *threads = &duel->request.threads;
    if (threads->own_cores < threads->count) {
        duel_warn(duel, &(struct warning){WARNING_FEWER_CORES, .count = (double)threads->own_cores,
                                          .cpus = (double)threads->count});
    }
    if (threads->on_first_kind < threads->count) {
        struct warning warning =
            warning_with_text(WARNING_MIXED_CORES, duel->plan->environment->topology.kind->name);
        warning.count = (double)threads->on_first_kind;
        warning.cpus = (double)threads->count;
        duel_warn(duel, &warning);
    }
}

void warn_of_weak_timing(const struct measurement *measurement) {
    struct duel *duel = measurement->duel;
    if (!trial_by_wall_clock(&duel->trial)) {
        warn_of_entries(measurement, (struct warning){WARNING_WAITS}, waits);
    }
    warn_of_entries(measurement, (struct warning){WARNING_FEW_FRAMES, .count = LONGEST_PERIOD},
                    played_too_few_frames);
    warn_of_entries(measurement, (struct warning){WARNING_STOPWATCH_COST}, is_lost_in_stopwatch);
    if (duel->trial.recording && duel->trial.recording->row_count < ROWS_BEYOND_LEARNING) {
        duel_warn(duel, &(struct warning){WARNING_SHORT_RECORDING});
    }
    if (measurement->cause_of_sweep && trial_is_cold(&duel->trial) && cpu_flush_instruction()) {
        struct warning warning =
            warning_with_text(WARNING_CACHE_SWEEP, measurement->cause_of_sweep);
        duel_warn(duel, &warning);
    }
    if (duel->plan->environment->pins) {
        warn_of_placement(duel);
    }
}

/* By the loop that a neighbour on the same core slows most, from its 10th to its 90th percentile.
 */
bool find_drift(const struct results *results, struct warning *warning) {
    double *ns = must_allocate(results->duels.count, sizeof *ns);
    size_t count = 0;
    FOR_EACH(duel, results->duels) {
        ns[count] = duel->calibration.ns[LOOP_CORE];
        count += ns[count] > 0;
    }
    qsort(ns, count, sizeof *ns, compare_doubles);
    *warning = (struct warning){
        WARNING_DRIFT,
        .ratio = count >= DUELS_TO_SHOW_DRIFT ? ns[count - 1 - count / 10] / ns[count / 10] : 1};
    free(ns);
    return warning->ratio > DRIFT_WORTH_A_WARNING;
}
