/* The tables for the records of results.h. */
#include "results/format_tables.h"

_Static_assert(sizeof(size_t) == sizeof(uint64_t), "TYPE_INTEGER stands for both");
_Static_assert(sizeof(enum status) == sizeof(int), "TYPE_ENUM is read as an int");

const struct type setting_value_type = {TYPE_SETTING, sizeof(struct setting_value)};

static const char *const status_names[] = {[STATUS_OK] = "ok",
                                           [STATUS_SKIPPED] = "skipped",
                                           [STATUS_FAILED] = "failed",
                                           [STATUS_UNKNOWN] = NULL};
static const struct type status = {ENUM(status_names)};

const char *status_name(enum status value) {
    return status_names[value];
}

static const char *const reason_kind_names[REASON_KIND_COUNT] = {
    [KIND_UNAVAILABLE] = "unavailable",
    [KIND_UNVERIFIED] = "unverified",
    [KIND_TOO_SLOW] = "too_slow",
    [KIND_TOO_BIG] = "too_big",
    [KIND_KILLED] = "killed",
    [KIND_NOT_SIMULATED] = "not_simulated",
    [KIND_WRONG] = "wrong",
    [KIND_CRASHED] = "crashed",
    [KIND_HUNG] = "hung",
    [KIND_ERROR] = "error",
    [KIND_UNTIMED_WORK] = "untimed_work",
};
static const struct type reason_kind = {ENUM(reason_kind_names)};

static const char *const clock_names[] = {[TIMED_BY_CPU] = "cpu", [TIMED_BY_WALL] = "wall"};
static const struct type duel_clock = {ENUM(clock_names)};

static const char *const outcome_names[] = {[OUTCOME_WIN] = "win",
                                            [OUTCOME_TIE] = "tie",
                                            [OUTCOME_TOO_NOISY] = "too_noisy",
                                            [OUTCOME_NO_RIVAL] = "no_rival",
                                            [OUTCOME_SPOILED] = "spoiled"};
static const struct type outcome = {ENUM(outcome_names)};

static const char *const cause_names[CAUSE_KIND_COUNT] = {
    [CAUSE_SCATTERED_MISSES] = "scattered_misses",
    [CAUSE_CHAINED_MISSES] = "chained_misses",
    [CAUSE_NO_PREFETCHING] = "no_prefetching",
    [CAUSE_UNUSED_BYTES] = "unused_bytes",
    [CAUSE_MORE_BYTES] = "more_bytes",
    [CAUSE_MISPREDICTIONS] = "mispredictions",
    [CAUSE_INSTRUCTIONS] = "instructions",
    [CAUSE_ATOMICS] = "atomics",
    [CAUSE_MORE_WORK] = "more_work",
};
static const struct type cause = {ENUM(cause_names)};

static const struct field ratio_fields[] = {
    FIELD(ratio, estimate, figure),
    FIELD(ratio, low, figure),
    FIELD(ratio, high, figure),
};
static const struct type ratio = {RECORD(ratio, ratio_fields), .nullable = true};

static const struct field process_samples_fields[] = {
    FIELD(process_samples, cpu_ns, LIST(figure)),
    FIELD(process_samples, wall_ns, LIST(figure)),
    FIELD(process_samples, stopwatch_ns, figure),
};
static const struct type process_samples = {RECORD(process_samples, process_samples_fields)};

static const struct field frame_times_fields[] = {
    FIELD(frame_times, p50, figure),
    FIELD(frame_times, p99, figure),
    FIELD(frame_times, max, figure),
    FIELD(frame_times, frames, count),
};
static const struct type frame_times = {RECORD(frame_times, frame_times_fields)};

static const struct field counter_figures_fields[] = {
    COUNTER_FIELDS(counter_figures, per_frame, figure),
};
static const struct type counter_figures = {RECORD(counter_figures, counter_figures_fields)};

static const struct field source_file_fields[] = {
    FIELD(source_file, name, text),
    FIELD(source_file, digest, text),
};
static const struct type source_file = {RECORD(source_file, source_file_fields), .nullable = true};

static const struct field unmeasured_fields[] = {
    FIELD(unmeasured, frame_ns, text),     COUNTER_FIELDS(unmeasured, counters, text),
    FIELD(unmeasured, ns_per_frame, text), FIELD(unmeasured, cache, text),
    FIELD(unmeasured, limit, text),        FIELD(unmeasured, bytes, text),
    FIELD(unmeasured, peak_bytes, text),
};
static const struct type unmeasured = {RECORD(unmeasured, unmeasured_fields), .omits_nulls = true};

static const struct field entry_result_fields[] = {
    FIELD(entry_result, variant, text),
    FIELD(entry_result, label, text),
    FIELD(entry_result, kind, text),
    FIELD(entry_result, phrase, text),
    FIELD(entry_result, summary, text),
    FIELD(entry_result, loses, text),
    FIELD(entry_result, library, text),
    FIELD(entry_result, source, source_file),
    FIELD(entry_result, isa, text),
    FIELD(entry_result, compiler, text),
    FIELD(entry_result, flags, text),
    FIELD(entry_result, toolchain, text),
    FIELD(entry_result, status, status),
    FIELD(entry_result, reason, text),
    FIELD(entry_result, reason_kind, reason_kind),
    FIELD(entry_result, digest, text),
    FIELD(entry_result, unverified, flag),
    FIELD(entry_result, rounding, figure),
    FIELD(entry_result, ns_per_frame, figure),
    FIELD(entry_result, ns_per_item, figure),
    FIELD(entry_result, speedup, ratio),
    FIELD(entry_result, behind_best, ratio),
    FIELD(entry_result, contender, flag),
    FIELD(entry_result, bytes, count),
    FIELD(entry_result, peak_bytes, count),
    FIELD(entry_result, frames_per_sample, count),
    FIELD(entry_result, warm_up_frames, count),
    FIELD(entry_result, samples, LIST(process_samples)),
    FIELD(entry_result, cache, POINTER(cache_result_type)),
    FIELD(entry_result, least_accesses_per_frame, count),
    FIELD(entry_result, limit, POINTER(bandwidth_limit_type)),
    FIELD(entry_result, causes, MAP(cause)),
    FIELD(entry_result, work, MAP(figure)),
    FIELD(entry_result, phase_ns, MAP(figure)),
    FIELD(entry_result, frame_ns, frame_times),
    FIELD(entry_result, counters, counter_figures),
    FIELD(entry_result, unmeasured, unmeasured),
    FIELD(entry_result, is_baseline, flag),
};
static const struct type entry_result = {RECORD(entry_result, entry_result_fields)};

static const struct field recording_summary_fields[] = {
    FIELD(recording_summary, name, text),
    FIELD(recording_summary, digest, text),
    FIELD(recording_summary, frames, count),
    FIELD(recording_summary, rows, count),
};
static const struct type recording_summary = {RECORD(recording_summary, recording_summary_fields),
                                              .nullable = true};

static const struct field duel_about_fields[] = {
    FIELD(duel_about, pattern, text),
    FIELD(duel_about, scenario, text),
    FIELD(duel_about, item, text),
    FIELD(duel_about, items, text),
    FIELD(duel_about, question, text),
    FIELD(duel_about, file, text),
    FIELD(duel_about, plain, text),
    FIELD(duel_about, cure, text),
    FIELD(duel_about, threshold, text),
    FIELD(duel_about, threshold_limit, figure),
    FIELD(duel_about, parameters, MAP(text)),
    FIELD(duel_about, choices, MAP(LIST(text))),
    FIELD(duel_about, changed, LIST(text)),
    RENAMED(duel_about, "struct", user_struct, POINTER(struct_result_type)),
};
static const struct type duel_about = {RECORD(duel_about, duel_about_fields)};

static const struct field verification_summary_fields[] = {
    FIELD(verification_summary, reference, text),   FIELD(verification_summary, frames, integer),
    FIELD(verification_summary, count, count),      FIELD(verification_summary, of, text),
    FIELD(verification_summary, tolerance, figure),
};
static const struct type verification_summary = {
    RECORD(verification_summary, verification_summary_fields)};

static const struct field calibration_times_fields[] = {
    RENAMED(calibration_times, "clock", ns[LOOP_CLOCK], figure),
    RENAMED(calibration_times, "core", ns[LOOP_CORE], figure),
    RENAMED(calibration_times, "cache", ns[LOOP_CACHE], figure),
};
static const struct type calibration_times = {RECORD(calibration_times, calibration_times_fields)};

static const struct field duel_result_fields[] = {
    FIELD(duel_result, pattern, text),
    FIELD(duel_result, scenario, text),
    FIELD(duel_result, params, MAP(setting_value_type)),
    FIELD(duel_result, seed, integer),
    RENAMED(duel_result, "trace", recording, recording_summary),
    FIELD(duel_result, about, duel_about),
    FIELD(duel_result, items_per_frame, figure),
    FIELD(duel_result, nominal_item_bytes, count),
    FIELD(duel_result, command, text),
    FIELD(duel_result, narrows, text),
    FIELD(duel_result, verification, verification_summary),
    FIELD(duel_result, clock, duel_clock),
    FIELD(duel_result, processes, integer),
    RENAMED(duel_result, "yardstick_ns", calibration, calibration_times),
    FIELD(duel_result, frame_limit_ns, figure),
    FIELD(duel_result, spoiled, flag),
    FIELD(duel_result, baseline, text),
    FIELD(duel_result, outcome, outcome),
    FIELD(duel_result, winner, text),
    FIELD(duel_result, recommended, text),
    FIELD(duel_result, contenders, LIST(text)),
    FIELD(duel_result, cpus, LIST_OR_NULL(integer)),
    FIELD(duel_result, warnings, LIST(text)),
    FIELD(duel_result, cache_model, POINTER(cache_model_type)),
    FIELD(duel_result, entries, LIST(entry_result)),
};
const struct type duel_type = {RECORD(duel_result, duel_result_fields)};

static const struct field results_fields[] = {
    FIELD(results, format, text),
    FIELD(results, version, integer),
    FIELD(results, complete, flag),
    FIELD(results, started, text),
    FIELD(results, plan, plan_summary_type),
    FIELD(results, machine, machine_type),
    FIELD(results, build, build_type),
    FIELD(results, warnings, LIST(text)),
    FIELD(results, probe, POINTER(probe_result_type)),
    FIELD(results, profile, POINTER(profile_type)),
    FIELD(results, budget_ns, figure),
    FIELD(results, duels, LIST(duel_type)),
    FIELD(results, sweeps, LIST(sweep_type)),
    FIELD(results, budgets, LIST(budget_type)),
    FIELD(results, thresholds, LIST(threshold_type)),
};
const struct type results_type = {RECORD(results, results_fields)};
