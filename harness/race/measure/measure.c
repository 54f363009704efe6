#include "race/measure/measure.h"

#include "base/os/clock.h"
#include "patterns/trace/recording.h"
#include "race/judge/verdict.h"
#include "race/measure/fresh_input.h"
#include "race/measure/period.h"
#include "race/measure/rehearsal.h"

#include <math.h>
#include <stdlib.h>

/* Wall time over CPU time above this means that something else ran on the core. */
#define SHARED_CORE_RATIO 1.25
#define STOPWATCH_SHARE_WORTH_A_WARNING 0.5

#define DRIFT_WORTH_A_WARNING 1.3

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

/* Before the duel is judged, since by the wall clock a shared core spoils it. */
static void check_for_shared_core(const struct measurement *measurement) {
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
    const struct process_samples *first = entry->result->samples.items;
    if (entry->result->samples.count == 0) {
        return false;
    }
    const number_list *times = has_cpu_clocks ? &first->cpu_ns : &first->wall_ns;
    return first->stopwatch_ns >
           STOPWATCH_SHARE_WORTH_A_WARNING * median(times->items, times->count);
}

static bool waits(const struct entry *entry, const struct measured_entry *measured) {
    (void)entry;
    return entry_waits(measured);
}

static bool played_too_few_frames(const struct entry *entry,
                                  const struct measured_entry *measured) {
    return !is_trusted(entry->variant) &&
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
            SAY(&warning, "%s%s", *warning.text ? ", " : "", entry->result->label);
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

static void warn_of_leaks(struct duel *duel) {
    FOR_EACH(entry, duel->entries) {
        if (entry_is_ok(entry->result) && entry->usage.bytes_gained > 0) {
            struct warning warning =
                warning_with_text(WARNING_GROWING_MEMORY, entry->result->label);
            warning.bytes = (double)entry->usage.bytes_gained;
            duel_warn(duel, &warning);
        }
    }
}

/* After it is judged. */
static void warn_of_weak_timing(const struct measurement *measurement) {
    struct duel *duel = measurement->duel;
    if (!trial_by_wall_clock(&duel->trial)) {
        warn_of_entries(measurement, (struct warning){WARNING_WAITS}, waits);
    }
    warn_of_entries(measurement, (struct warning){WARNING_FEW_FRAMES, .count = LONGEST_PERIOD},
                    played_too_few_frames);
    if (!duel->plan->limits.default_sizes) {
        warn_of_entries(measurement, (struct warning){WARNING_STOPWATCH_COST},
                        is_lost_in_stopwatch);
    }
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

/* --- How much the machine's own speed has varied. */

/* On a shared machine, speed-ups moved by about this share of a change in each loop's time. */
static const double drift_weights[CALIBRATION_LOOPS] = {[LOOP_CORE] = 0.5, [LOOP_CACHE] = 0.3};
/* How far the cost of a stopwatch is out, where that is most of a reading. */
#define STOPWATCH_ERROR 0.15
#define MOST_DRIFT 0.6

/* From the least to the 90th percentile, or to the latest if that is more. It sorts them. */
static double spread_of(double *logs, size_t count, double latest) {
    qsort(logs, count, sizeof *logs, compare_doubles);
    return count > 0 ? fmax(logs[(count - 1) * 9 / 10], latest) - logs[0] : 0;
}

/* Returns how many. There must be room for one for each duel. */
static size_t collect_calibrations(double *logs, const struct results *results, size_t loop) {
    size_t count = 0;
    FOR_EACH(duel, results->duels) {
        logs[count] = log(duel->calibration.ns[loop]);
        count += isfinite(logs[count]) != 0;
    }
    return count;
}

/* Over the run so far, and the processes of this duel. */
static double measure_drift(const struct measurement *measurement, const struct results *earlier) {
    const struct duel *duel = measurement->duel;
    size_t processes = count_shared_processes(&duel->result);
    double *logs = must_allocate(earlier->duels.count + processes, sizeof *logs);
    double drift = 0;
    for (size_t loop = 0; processes > 0 && loop < CALIBRATION_LOOPS; loop++) {
        size_t count = collect_calibrations(logs, earlier, loop);
        for (size_t i = 0; i < processes; i++) {
            logs[count + i] = measurement->calibration_logs[i][loop];
        }
        double latest = mean_of(logs + count, processes);
        drift = hypot(drift, drift_weights[loop] * spread_of(logs, count + processes, latest));
    }
    free(logs);
    bool any_lost = false;
    FOR_EACH(entry, duel->entries) {
        any_lost |= is_lost_in_stopwatch(entry, NULL);
    }
    return round_figure(fmin(hypot(drift, any_lost ? STOPWATCH_ERROR : 0), MOST_DRIFT));
}

/* By the loop that a neighbour on the same core slows most. */
bool find_drift(const struct results *results, struct warning *warning) {
    double *logs = must_allocate(results->duels.count, sizeof *logs);
    size_t count = collect_calibrations(logs, results, LOOP_CORE);
    double spread = count >= DUELS_TO_SHOW_DRIFT ? spread_of(logs, count, -INFINITY) : 0;
    *warning = (struct warning){WARNING_DRIFT, .ratio = exp(spread)};
    free(logs);
    return warning->ratio > DRIFT_WORTH_A_WARNING;
}

/* --- Corrects the entries' schedules from what their samples have shown. The first schedules come
 * from a few frames, which a neighbour or a variant's own set-up may have slowed. */

/* One that is this far behind needs few rounds, unless there is time for all. */
#define DISTANT_RATIO 2.0
enum { ROUNDS_WHEN_DISTANT = 3 };

static void cut_rounds_of_distant_entries(struct measurement *measurement) {
    entry_set close = entries_within(&measurement->duel->result, DISTANT_RATIO);
    for (size_t i = 0; i < measurement->duel->entries.count; i++) {
        struct entry_request *request = &measurement->entries[i].request;
        request->most_rounds = close & only_entry(i) ? ROUND_LIMIT : ROUNDS_WHEN_DISTANT;
    }
}

/* An entry that failed to settle can seem this far behind an equal one that did. */
#define UNSETTLED_RATIO 5.0

/* Settling takes long, so our variants go without where it has made no difference. Close rivals go
 * alike. */
static void cut_needless_settling(struct measurement *measurement) {
    entry_set close = entries_within(&measurement->duel->result, UNSETTLED_RATIO);
    entry_set gaining = 0;
    for (size_t i = 0; i < measurement->duel->entries.count; i++) {
        bool may_gain = measurement->entries[i].gains_by_settling ||
                        !is_trusted(measurement->duel->entries.items[i].variant);
        gaining |= may_gain ? only_entry(i) : 0;
    }
    gaining |= gaining & close ? close : 0;
    for (size_t i = 0; i < measurement->duel->entries.count; i++) {
        if (!(gaining & only_entry(i))) {
            measurement->entries[i].request.schedule.settling_samples = 0;
        }
    }
}

/* For those that only seemed distant, in a disturbed first process. */
static void restore_rounds_of_close_entries(struct measurement *measurement) {
    entry_set close = entries_within(&measurement->duel->result, DISTANT_RATIO);
    for (size_t i = 0; i < measurement->duel->entries.count; i++) {
        if (close & only_entry(i)) {
            measurement->entries[i].request.most_rounds = ROUND_LIMIT;
        }
    }
}

/* A sample that is thought to be cheaper gets more rounds. */
static bool is_longer(const struct schedule *a, const struct schedule *b) {
    if (a->frames != b->frames) {
        return a->frames > b->frames;
    }
    return a->warm_up_frames != b->warm_up_frames ? a->warm_up_frames > b->warm_up_frames
                                                  : a->sample_seconds < b->sample_seconds;
}

/* These two return whether they lengthened any entry's samples, which makes those taken so far
 * worthless. */
static bool share_schedule_among_close_rivals(struct measurement *measurement) {
    const struct duel *duel = measurement->duel;
    entry_set close = measurement->has_periods ? 0 : entries_within(&duel->result, DISTANT_RATIO);
    /* A disturbance only makes frames seem slower, so the longest schedule is the right one. */
    struct schedule longest = {0};
    for (size_t i = 0; i < duel->entries.count; i++) {
        const struct schedule *schedule = &measurement->entries[i].request.schedule;
        if (close & only_entry(i) && is_longer(schedule, &longest)) {
            longest = *schedule;
        }
    }
    bool changed = false;
    for (size_t i = 0; i < duel->entries.count; i++) {
        struct measured_entry *measured = &measurement->entries[i];
        if (close & only_entry(i) && is_longer(&longest, &measured->request.schedule)) {
            longest.frame_seconds = measured->request.schedule.frame_seconds;
            measured->request.schedule = longest;
            measured->scrutiny = (struct scrutiny){0}; /* its frames would no longer line up */
            changed = true;
        }
    }
    return changed;
}

static void lengthen_samples(struct entry_request *request, size_t frames, double frame_seconds) {
    struct schedule *schedule = &request->schedule;
    schedule->settling_samples = divide_up(schedule->settling_samples * schedule->frames, frames);
    schedule->frames = frames;
    schedule->frame_seconds = fmax(schedule->frame_seconds, frame_seconds);
    schedule->sample_seconds =
        schedule->frame_seconds * (double)(schedule->warm_up_frames + frames);
    request->counts_events = request->takes_digest = true;
}

static bool fit_samples_to_periods(struct measurement *measurement) {
    const struct duel *duel = measurement->duel;
    entry_set close = entries_within(&duel->result, DISTANT_RATIO);
    entry_set lengthened = 0;
    struct schedule longest = {0};
    for (size_t i = 0; i < duel->entries.count; i++) {
        struct measured_entry *measured = &measurement->entries[i];
        const struct schedule *schedule = &measured->request.schedule;
        if (entry_is_ok(duel->entries.items[i].result) &&
            measured->scrutiny.longer_sample > schedule->frames) {
            lengthen_samples(&measured->request, measured->scrutiny.longer_sample,
                             profile_mean_ns(&measured->scrutiny.profile) * 1e-9);
            lengthened |= only_entry(i);
            longest =
                close & only_entry(i) && schedule->frames > longest.frames ? *schedule : longest;
        }
    }
    /* Its close rivals follow, unless they have a period of their own to keep to. */
    for (size_t i = 0; i < duel->entries.count && longest.frames > 0; i++) {
        struct measured_entry *measured = &measurement->entries[i];
        if (close & only_entry(i)) {
            if (!measured->scrutiny.longer_sample &&
                measured->request.schedule.frames < longest.frames) {
                lengthen_samples(&measured->request, longest.frames, 0);
            }
            measured->request.schedule.sample_seconds = longest.sample_seconds;
        }
    }
    measurement->has_periods |= lengthened != 0;
    return lengthened != 0;
}

/* --- Starts processes until the duel is decided. */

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
                total += is_trusted(entry->variant) ? 0 : trial_harness_bytes(&duel->trial, 0);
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
        bool trusted = is_trusted(entry->variant);
        struct scrutiny_limits limits = {
            time->for_single_frames / (double)size_max(entries_left(duel), 1),
            trusted ? time->for_a_long_run : duel->plan->limits.preset->most_duel_seconds,
            duel->plan->limits.budget};
        if (entry_is_ok(entry->result) && entry->result->samples.count == duel->result.processes) {
            scrutiny_plan(&measured->scrutiny, &duel->trial, &measured->request, &limits,
                          !trusted || likely & only_entry(i));
            bool is_pending =
                measured->scrutiny.wants_repetition || entry_wants_thread_check(measured);
            pending |= is_pending ? only_entry(i) : 0;
        }
    }
    return pending;
}

static void choose_clock(const struct measurement *measurement) {
    struct duel *duel = measurement->duel;
    bool by_wall = needs_wall_clock(&duel->trial);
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
static bool run_processes(struct measurement *measurement, const struct results *earlier,
                          size_t baseline, const struct duel_time *time, struct failure *failure) {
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
        duel->result.drift = measure_drift(measurement, earlier);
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
        if (result->processes == 1) {
            cut_needless_settling(measurement);
        }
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

/* "jemalloc" for /usr/lib/libjemalloc.so.2 */
static struct word name_of_allocator(const struct duel *duel, const struct cd_variant *variant) {
    const char *file = allocator_for_timing(&duel->trial, variant);
    if (library_of(variant)->defines_allocator || !file) {
        return word_from(library_of(variant)->defines_allocator ? "its own allocator"
                                                                : "the C library");
    }
    const char *name = path_basename(file);
    name += text_starts_with(name, "lib") ? strlen("lib") : 0;
    return format_word("%.*s", (int)strcspn(name, "."), name);
}

static void record_allocators(struct duel *duel) {
    FOR_EACH(entry, duel->entries) {
        if (entry_was_timed(entry->result) && trial_heap(&duel->trial) == HEAP_SYSTEM) {
            entry->result->allocator =
                arena_text(&duel->arena, name_of_allocator(duel, entry->variant).text);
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

bool measure_duel(struct duel *duel, const struct results *earlier, size_t baseline,
                  const struct duel_time *time, struct failure *failure) {
    duel->result.clock = needs_wall_clock(&duel->trial) ? TIMED_BY_WALL : TIMED_BY_CPU;
    if (!rehearse_entries(duel, failure)) {
        return false;
    }
    warn_of_leaks(duel);
    skip_until_all_fit(duel);
    if (entries_left(duel) == 0) {
        return true;
    }
    struct measurement *measurement = must_allocate(1, sizeof *measurement);
    measurement_start(measurement, duel);
    bool complete = run_processes(measurement, earlier, baseline, time, failure);
    wait_for_dismissed_children();
    if (complete && duel->result.processes > 0) {
        record_machine_state(measurement);
        check_for_shared_core(measurement);
        judge_duel(&duel->result, baseline, &duel->arena);
        record_frame_times(measurement);
        record_allocators(duel);
        warn_of_weak_timing(measurement);
        complete = check_with_fresh_input(duel, failure);
    }
    arena_free(&measurement->arena);
    free(measurement);
    return complete;
}
