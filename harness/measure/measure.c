#include "measure/measure.h"

#include "measure/calibration.h"
#include "measure/measurement.h"
#include "measure/noise.h"
#include "measure/rescheduling.h"
#include "platform/clock.h"
#include "stats/verdict.h"

#include <math.h>
#include <stdlib.h>

/* Before there are intervals, an entry this close to the fastest is taken for one that could win.
 */
#define CLOSE_RATIO 1.15
/* Entries that go on after the first processes get this multiple of their time in each. At large
 * sizes another round costs far less than another process. */
enum { LATER_TIME_FACTOR = 4 };

/* A measuring process holds all entries at once. The largest go first. */
static void skip_until_all_fit(struct duel *duel) {
    for (;;) {
        size_t total = trial_harness_bytes(&duel->trial, entries_left(duel));
        struct entry *largest = NULL;
        FOR_EACH(entry, duel->entries) {
            if (entry_is_ok(entry->result)) {
                total += entry->usage.heap.footprint;
                largest = !largest || entry->usage.heap.footprint > largest->usage.heap.footprint
                              ? entry
                              : largest;
            }
        }
        if (!largest || total <= duel->request.memory) {
            return;
        }
        entry_drop(duel, largest,
                   &(struct reason){REASON_TOO_BIG_WITH_RIVALS, .bytes = (double)total,
                                    .memory = (double)duel->request.memory},
                   NULL);
    }
}

static entry_set likely_winners(const struct duel_result *duel) {
    return duel->processes >= FEWEST_PROCESSES ? contenders_in(duel)
                                               : entries_within(duel, CLOSE_RATIO);
}

/* Thorough for the user's own variants, and for `likely`. Returns those that need more processes.
 */
static entry_set plan_scrutiny(struct measurement *measurement, entry_set likely,
                               const struct duel_time *time) {
    const struct duel *duel = measurement->duel;
    entry_set pending = 0;
    for (size_t i = 0; i < duel->entries.count; i++) {
        const struct entry *entry = &duel->entries.items[i];
        struct measured_entry *measured = &measurement->entries[i];
        bool is_users = entry->variant->kind == CD_USER;
        struct scrutiny_limits limits = {
            time->for_single_frames / (double)size_max(entries_left(duel), 1),
            is_users ? duel->plan->limits.preset->most_duel_seconds : time->for_a_long_run,
            duel->plan->limits.budget};
        if (entry_is_ok(entry->result) && entry->result->samples.count == duel->result.processes) {
            scrutiny_plan(&measured->scrutiny, &duel->trial, &measured->request, &limits,
                          is_users || likely & only_entry(i));
            bool is_pending =
                scrutiny_is_pending(&measured->scrutiny) || entry_wants_thread_check(measured);
            pending |= is_pending ? only_entry(i) : 0;
        }
    }
    return pending;
}

static void choose_clock(const struct measurement *measurement) {
    struct duel *duel = measurement->duel;
    bool by_wall = trial_by_wall_clock(&duel->trial);
    for (size_t i = 0; i < duel->entries.count; i++) {
        by_wall |=
            entry_is_ok(duel->entries.items[i].result) && entry_waits(&measurement->entries[i]);
    }
    duel->result.clock = by_wall ? TIMED_BY_WALL : TIMED_BY_CPU;
}

/* A crossover needs every entry decided against the baseline. A summary needs that of the cure, the
 * peers and the user's variants against the plain way, where they seem to differ enough to matter.
 */
static void add_comparisons(struct stopping_rule *rule, const struct duel *duel, size_t baseline) {
    const struct duel_result *result = &duel->result;
    const struct entry_result *plain = entry_labelled(result, result->about.plain);
    if (duel->plan->narrowed && entries_left(duel) > 0) {
        rule->baseline = &result->entries.items[baseline_in(result, baseline)];
        rule->compared = ~(entry_set)0;
    } else if (duel->trial.scenario->headline && entry_is_ok(plain) &&
               plain->samples.count == result->processes) {
        rule->baseline = plain;
        for (size_t i = 0; i < duel->entries.count; i++) {
            const struct cd_variant *variant = duel->entries.items[i].variant;
            struct gap gap = gap_between(result, plain, &result->entries.items[i]);
            bool is_featured = variant->kind == CD_PEER || is_added(variant) ||
                               text_equal(variant->name, result->about.cure);
            bool differs = gap.count > 0 && fabs(mean_of(gap.logs, gap.count)) > log(NOTABLE_RATIO);
            rule->compared |= is_featured && differs ? only_entry(i) : 0;
        }
    }
}

/* Until the stopping rule and every entry's scrutiny are satisfied. */
static bool run_processes(struct measurement *measurement, size_t baseline,
                          const struct duel_time *time, struct failure *failure) {
    struct duel *duel = measurement->duel;
    const struct duel_result *result = &duel->result;
    double start = wall_seconds();
    entry_set racing = entries_to_time(result, (struct stopping_rule){0});
    while (racing) {
        size_t entries_before = entries_left(duel);
        if (!measurement_add_process(measurement, racing, failure)) {
            return false;
        }
        choose_clock(measurement);
        entry_set likely = 0;
        entry_set pending = 0;
        if (entries_left(duel) == entries_before) {
            likely = likely_winners(result);
            pending = plan_scrutiny(measurement, likely, time);
        } else {
            measurement_plan_entries(measurement);
        }
        /* Entries may have left the race for one whose time no longer stands. */
        if (entries_left(duel) < entries_before || share_schedule_among_close_rivals(measurement) ||
            (!pending && fit_samples_to_periods(measurement))) {
            measurement_start_over(measurement);
            start = wall_seconds();
        }
        double spent = wall_seconds() - start;
        if (result->processes == 1 && spent > time->for_all / 8) {
            cut_rounds_of_distant_entries(measurement);
        } else if (!pending) {
            restore_rounds_of_close_entries(measurement);
        }
        /* Repetitions of single frames follow the rounds, and must start at the same frame. */
        measurement->request.limits.entry_seconds =
            duel->plan->limits.preset->entry_seconds *
            (result->processes >= FEWEST_PROCESSES && !pending ? LATER_TIME_FACTOR : 1);
        struct stopping_rule rule = {spent < time->for_all, spent < time->for_contenders};
        add_comparisons(&rule, duel, baseline);
        racing = entries_to_time(result, rule);
        racing |= pending && result->processes < MOST_PROCESSES ? pending | likely : 0;
    }
    return true;
}

static void record_frame_times(const struct measurement *measurement) {
    struct duel *duel = measurement->duel;
    struct reason too_few = {REASON_TOO_FEW_FRAMES, .count = FRAMES_FOR_A_MEDIAN,
                             .limit = FRAMES_FOR_P99};
    for (size_t i = 0; i < duel->entries.count; i++) {
        struct entry_result *result = duel->entries.items[i].result;
        const struct measured_entry *measured = &measurement->entries[i];
        if (entry_was_timed(result)) {
            result->frame_ns = summarize_profile(&measured->scrutiny.profile, result->ns_per_frame);
            record_phase_times(result, measured->phases, measured->phase_timings, &duel->arena);
        }
        if (entry_was_timed(result) && isnan(result->frame_ns.p99)) {
            result->unmeasured.frame_ns = arena_text(&duel->arena, reason_message(&too_few).text);
        }
    }
}

static void record_machine_state(const struct measurement *measurement) {
    struct duel *duel = measurement->duel;
    size_t processes = count_shared_processes(&duel->result); /* as the entries' times are */
    for (size_t loop = 0; loop < CALIBRATION_LOOPS; loop++) {
        double sum = 0;
        for (size_t i = 0; i < processes; i++) {
            sum += measurement->calibration_logs[i][loop];
        }
        duel->result.calibration.ns[loop] = round_figure(exp(sum / (double)processes));
    }
    for (size_t i = 0; duel->plan->environment->pins && i < duel->request.threads.count; i++) {
        *LIST_APPEND(&duel->arena, duel->result.cpus) = (size_t)duel->request.threads.cpus[i];
    }
}

bool measure_duel(struct duel *duel, size_t baseline, const struct duel_time *time,
                  struct failure *failure) {
    duel->result.clock = trial_by_wall_clock(&duel->trial) ? TIMED_BY_WALL : TIMED_BY_CPU;
    skip_until_all_fit(duel);
    if (entries_left(duel) == 0) {
        return true;
    }
    world_of(&duel->trial);
    calibration_prepare();
    struct measurement *measurement = must_allocate(1, sizeof *measurement);
    measurement_start(measurement, duel);
    bool complete = run_processes(measurement, baseline, time, failure);
    if (complete && duel->result.processes > 0) {
        record_machine_state(measurement);
        check_for_shared_core(measurement);
        judge_duel(&duel->result, baseline, &duel->arena);
        record_frame_times(measurement);
        warn_of_weak_timing(measurement);
    }
    arena_free(&measurement->arena);
    free(measurement);
    return complete;
}
