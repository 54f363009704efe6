#include "race/measure/measurement.h"

#include "base/digest.h"
#include "base/os/clock.h"
#include "race/verify/final_state.h"
#include "race/worker/cache_state.h"

#include <math.h>
#include <stdlib.h>

#define SETTLED_RATIO 1.07

/* The test takes 25 ms, so after the first processes only some have it. */
enum { PROCESSES_BETWEEN_NEIGHBOUR_TESTS = 4 };

void measurement_plan_entries(struct measurement *measurement) {
    const struct duel *duel = measurement->duel;
    double check_seconds = duel->plan->limits.preset->cross_check_seconds;
    double fastest_seconds = INFINITY;
    measurement->has_periods = false;
    measurement->cause_of_sweep = NULL;
    FOR_EACH(entry, duel->entries) {
        if (entry_is_ok(entry->result)) {
            fastest_seconds = fmin(fastest_seconds, entry->usage.play_seconds);
            if (entry->variant->allocates_elsewhere && !measurement->cause_of_sweep) {
                measurement->cause_of_sweep = entry->result->label;
            }
        }
    }
    /* If one entry needs it, all get it, since it takes their input and code out too. */
    measurement->request.thrashes = measurement->cause_of_sweep != NULL;
    for (size_t i = 0; i < duel->entries.count; i++) {
        const struct entry *entry = &duel->entries.items[i];
        struct cross_check check = cross_check_for(duel, entry);
        measurement->entries[i].scrutiny = (struct scrutiny){0};
        measurement->entries[i].request = (struct entry_request){
            manifest_of_variant(entry->variant),
            entry->usage,
            schedule_if_far_behind(&duel->trial, &entry->usage, fastest_seconds,
                                   &measurement->request.limits),
            .most_frames = check.variant ? (size_t)(check_seconds / fmax(check.frame_seconds, 1e-9))
                                         : SIZE_MAX,
            .most_rounds = ROUND_LIMIT,
            .counts_events = true,
            .takes_digest = check.variant != NULL};
    }
}

static bool needs_long_turns(const struct duel *duel) {
    size_t total = 0;
    bool any_settles = false;
    FOR_EACH(entry, duel->entries) {
        if (entry_is_ok(entry->result)) {
            total += entry->usage.heap.footprint;
            any_settles |= may_settle_in_last_cache(entry->usage.bytes, &duel->request);
        }
    }
    return any_settles && crowds_last_cache(total, &duel->request) && !trial_is_cold(&duel->trial);
}

/* A last cache goes on gaining for about 0.1 s. Only a duel of a few cases has the time for that.
 */
static double settling_effort_for(const struct workload *workload) {
    return workload->variants_are_unconfined && !workload->user_struct ? 3 : 1;
}

void measurement_start(struct measurement *measurement, struct duel *duel) {
    const struct preset *preset = duel->plan->limits.preset;
    int64_t now = wall_nanoseconds();
    measurement->duel = duel;
    measurement->request = (struct measure_request){
        .run = duel->request,
        .limits = {preset->warm_up_seconds, preset->entry_seconds, preset->rounds,
                   needs_long_turns(duel), settling_effort_for(duel->trial.workload)},
        .run_in_frames = duel->run_in_frames,
        .counters = duel->plan->environment->counters,
        /* By the clock: layouts and orders are noise to average over, not input to repeat. */
        .seed = digest_bytes(0, &now, sizeof now),
    };
    measurement_plan_entries(measurement);
}

void measurement_start_over(struct measurement *measurement) {
    for (size_t i = 0; i < measurement->duel->entries.count; i++) {
        LIST_RESET(measurement->duel->entries.items[i].result->samples);
        measurement->entries[i].request.most_rounds = ROUND_LIMIT;
    }
    measurement->duel->result.processes = 0;
    measurement->request.seed++;
}

static void record_samples(struct duel *duel, struct entry_result *result,
                           const struct entry_reply *reply) {
    struct process_samples *samples = LIST_APPEND(&duel->arena, result->samples);
    samples->stopwatch_ns = round_figure(reply->stopwatch_ns);
    for (size_t round = 0; round < reply->rounds; round++) {
        if (has_cpu_clocks) {
            *LIST_APPEND(&duel->arena, samples->cpu_ns) = round_figure(reply->cpu_ns[round]);
        }
        *LIST_APPEND(&duel->arena, samples->wall_ns) = round_figure(reply->wall_ns[round]);
    }
    result->frames_per_sample = reply->schedule.frames;
    result->warm_up_frames = reply->schedule.warm_up_frames;
}

static void record_counters(const struct duel *duel, struct entry_result *result,
                            const struct entry_reply *reply) {
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        enum counter_error error = duel->plan->environment->counters.errors[i];
        result->counters.per_frame[i] = round_figure(reply->counters[i]);
        result->unmeasured.counters[i] = NULL;
        if (isnan(result->counters.per_frame[i])) {
            result->unmeasured.counters[i] =
                error ? counter_error_cause(error)
                      : reason_plain_message(REASON_COUNTER_NOT_SCHEDULED);
        }
    }
}

static void record_entry(struct measurement *measurement, size_t index,
                         const struct entry_reply *reply, const double *single_frame_ns) {
    struct duel *duel = measurement->duel;
    struct entry *entry = &duel->entries.items[index];
    struct measured_entry *measured = &measurement->entries[index];
    struct entry_request *request = &measured->request;
    record_samples(duel, entry->result, reply);
    measured->processes_that_waited += 2 * reply->samples_that_waited > reply->rounds;
    measured->gains_by_settling |=
        reply->unsettled_ns > SETTLED_RATIO * median(reply->cpu_ns, reply->rounds);
    measured->started_threads |= reply->started_threads;
    measured->scrutiny.has_checked_threads |= request->checks_threads;
    if (request->counts_events) {
        record_counters(duel, entry->result, reply);
    }
    if (request->times_phases) {
        measured->phases[measured->phase_timings++] = reply->phases;
    }
    if (request->single_frames > 0) {
        scrutiny_add_repetition(&measured->scrutiny, &duel->trial, &reply->schedule,
                                single_frame_ns, &measurement->arena);
    }
    request->schedule = reply->schedule;
    request->counts_events = request->takes_digest = false;
}

/* `indices` has the place in the duel of each entry of the request. */
static bool record_process(struct measurement *measurement, const size_t *indices,
                           const struct measure_reply *reply, struct failure *failure) {
    struct duel *duel = measurement->duel;
    const double *single_frame_ns = reply->single_frame_ns;
    struct final_state states[ENTRY_LIMIT];
    size_t state_count = 0;
    for (size_t i = 0; i < measurement->request.entry_count; i++) {
        struct entry *entry = &duel->entries.items[indices[i]];
        record_entry(measurement, indices[i], &reply->entries[i], single_frame_ns);
        single_frame_ns += measurement->request.entries[i].single_frames;
        if (measurement->request.entries[i].takes_digest && entry_is_ok(entry->result)) {
            states[state_count++] = (struct final_state){
                entry, reply->entries[i].frames_played, reply->entries[i].digest,
                trial_by_wall_clock(&duel->trial) || reply->entries[i].samples_that_waited > 0};
        }
    }
    for (size_t i = 0; measurement->request.calibrates && i < CALIBRATION_LOOPS; i++) {
        measurement->calibration_logs[duel->result.processes][i] = log(reply->calibration_ns[i]);
    }
    measurement->busy.wall_ns += reply->busy.wall_ns;
    measurement->busy.cpu_ns += reply->busy.cpu_ns;
    if (reply->team_waiting_ratio > 0) {
        *LIST_APPEND(&measurement->arena, measurement->team_waiting_ratios) =
            reply->team_waiting_ratio;
    }
    duel->result.processes++;
    return check_final_states(duel, states, state_count, failure);
}

/* It goes by the fastest of several processes, since in any one a thread's backlog may fall into
 * the samples. */
static void plan_thread_check(struct measured_entry *measured, const struct entry_result *result) {
    struct entry_request *request = &measured->request;
    request->checks_threads = has_cpu_clocks && entry_wants_thread_check(measured) &&
                              result->samples.count >= FEWEST_PROCESSES;
    if (!request->checks_threads) {
        return;
    }
    request->charged.wall_ns = INFINITY;
    FOR_EACH(samples, result->samples) {
        struct elapsed time = {median(samples->wall_ns.items, samples->wall_ns.count),
                               median(samples->cpu_ns.items, samples->cpu_ns.count)};
        request->charged = time.wall_ns < request->charged.wall_ns ? time : request->charged;
    }
}

bool measurement_add_process(struct measurement *measurement, entry_set racing,
                             struct failure *failure) {
    struct duel *duel = measurement->duel;
    struct measure_request *request = &measurement->request;
    size_t indices[ENTRY_LIMIT] = {0};
    struct variant_list variants = {0};
    request->process = duel->result.processes;
    request->tests_for_neighbours = request->process < FEWEST_PROCESSES ||
                                    request->process % PROCESSES_BETWEEN_NEIGHBOUR_TESTS == 0;
    request->entry_count = 0;
    for (size_t i = 0; i < duel->entries.count; i++) {
        struct measured_entry *measured = &measurement->entries[i];
        const struct scrutiny *scrutiny = &measured->scrutiny;
        /* Repetitions must play the same frames, and the process that counts events plays more. */
        bool is_usual = !measured->request.counts_events;
        measured->request.single_frames =
            is_usual && scrutiny->wants_repetition ? scrutiny->profile.frames : 0;
        measured->request.times_phases =
            (duel->trial.workload->variants_are_unconfined || duel->trial.scenario->times_phases) &&
            measured->phase_timings < FEWEST_PROCESSES &&
            (measured->phase_timings == 0 || measured->phases[0].count > 1);
        plan_thread_check(measured, duel->entries.items[i].result);
        /* No process plays more frames than one that also plays them singly. */
        const struct entry *entry = &duel->entries.items[i];
        measured->request.takes_digest |=
            measured->request.single_frames > 0 && scrutiny->profile.repetitions == 0 &&
            !is_trusted(entry->variant) && cross_check_for(duel, entry).variant;
        if (racing & only_entry(i)) {
            indices[request->entry_count] = i;
            variants.variants[variants.count++] = entry->variant;
            request->entries[request->entry_count++] = measured->request;
        }
    }
    /* Only the processes that time all entries are compared with those of another run. */
    request->calibrates = request->entry_count == entries_left(duel);
    struct reason reason;
    struct measure_reply *reply = run_measuring_process(request, &duel->trial, &variants, &reason);
    bool going = true;
    if (reason.code == REASON_NONE) {
        going = record_process(measurement, indices, reply, failure);
    } else if (reason_aborts(&reason)) {
        going = FAIL(failure, "%s", reason_message(&reason).text);
    } else {
        assert(reason.step.entry < request->entry_count);
        drop_stopped_entry(duel, &duel->entries.items[indices[reason.step.entry]], &reason);
    }
    free(reply);
    return going;
}
