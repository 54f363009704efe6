#include "results/format.h"

#include "results/format_tables.h"

/* --- The tables for the records of cache_results.h. */

static const struct field modelled_cache_fields[] = {
    FIELD(modelled_cache, name, text),        FIELD(modelled_cache, bytes, count),
    FIELD(modelled_cache, sets, count),       FIELD(modelled_cache, ways, count),
    FIELD(modelled_cache, line_bytes, count), FIELD(modelled_cache, assumed, flag),
};
static const struct type modelled_cache = {RECORD(modelled_cache, modelled_cache_fields)};

static const struct field modelled_tlb_fields[] = {
    FIELD(modelled_tlb, entries, count),
    FIELD(modelled_tlb, ways, count),
    FIELD(modelled_tlb, page_bytes, count),
    FIELD(modelled_tlb, assumed, flag),
};
static const struct type modelled_tlb = {RECORD(modelled_tlb, modelled_tlb_fields)};

static const struct field cache_model_fields[] = {
    FIELD(cache_model, levels, LIST(modelled_cache)),
    FIELD(cache_model, tlb, modelled_tlb),
};
const struct type cache_model_type = {RECORD(cache_model, cache_model_fields)};

static const struct field level_misses_fields[] = {
    FIELD(level_misses, name, text),
    FIELD(level_misses, misses_per_frame, figure),
    FIELD(level_misses, misses_per_item, figure),
    FIELD(level_misses, streamed, figure),
    FIELD(level_misses, scattered, figure),
    FIELD(level_misses, software_prefetched, figure),
    FIELD(level_misses, chained, figure),
    FIELD(level_misses, compulsory, figure),
    FIELD(level_misses, capacity, figure),
    FIELD(level_misses, conflict, figure),
};
static const struct type level_misses = {RECORD(level_misses, level_misses_fields)};

static const struct field tlb_misses_fields[] = {
    FIELD(tlb_misses, misses_per_frame, figure),
    FIELD(tlb_misses, misses_per_item, figure),
};
static const struct type tlb_misses = {RECORD(tlb_misses, tlb_misses_fields)};

static const struct field miss_curve_fields[] = {
    FIELD(miss_curve, bytes, LIST(count)),
    FIELD(miss_curve, misses_per_frame, LIST(figure)),
};
static const struct type miss_curve = {RECORD(miss_curve, miss_curve_fields)};

static const struct field phase_misses_fields[] = {
    FIELD(phase_misses, name, text),
    FIELD(phase_misses, accesses_per_frame, figure),
    FIELD(phase_misses, misses_per_frame, LIST(figure)),
};
static const struct type phase_misses = {RECORD(phase_misses, phase_misses_fields)};

static const struct field call_site_fields[] = {
    FIELD(call_site, file, text),
    FIELD(call_site, line, count),
    FIELD(call_site, source_digest, text),
    FIELD(call_site, text, source_code),
};
static const struct type call_site = {RECORD(call_site, call_site_fields), .nullable = true};

static const struct field line_misses_fields[] = {
    FIELD(line_misses, file, text),
    FIELD(line_misses, line, count),
    FIELD(line_misses, source_digest, text),
    FIELD(line_misses, text, source_code),
    FIELD(line_misses, function, text),
    FIELD(line_misses, inlined_at, call_site),
    FIELD(line_misses, misses_per_frame, LIST(figure)),
};
static const struct type line_misses = {RECORD(line_misses, line_misses_fields)};

static const struct field pictured_phase_fields[] = {
    FIELD(pictured_phase, name, text),
    FIELD(pictured_phase, from, figure),
    FIELD(pictured_phase, until, figure),
};
static const struct type pictured_phase = {RECORD(pictured_phase, pictured_phase_fields)};

static const struct field memory_picture_fields[] = {
    FIELD(memory_picture, bytes, count),
    FIELD(memory_picture, bands, LIST(text)),
    FIELD(memory_picture, phases, LIST(pictured_phase)),
    FIELD(memory_picture, close_up, LIST(text)),
};
static const struct type memory_picture = {RECORD(memory_picture, memory_picture_fields)};

static const struct field cache_unmeasured_fields[] = {
    FIELD(cache_unmeasured, lines, text),
    FIELD(cache_unmeasured, picture, text),
    FIELD(cache_unmeasured, instructions, text),
    FIELD(cache_unmeasured, library_share, text),
};
static const struct type cache_unmeasured = {RECORD(cache_unmeasured, cache_unmeasured_fields),
                                             .omits_nulls = true};

static const struct field cache_result_fields[] = {
    FIELD(cache_result, simulated, flag),
    FIELD(cache_result, partial, flag),
    FIELD(cache_result, unseen, LIST(text)),
    FIELD(cache_result, repeatable, flag),
    FIELD(cache_result, frames, count),
    FIELD(cache_result, warm_up_frames, count),
    FIELD(cache_result, accesses_per_frame, figure),
    FIELD(cache_result, instructions_per_frame, figure),
    FIELD(cache_result, mispredictions_per_frame, figure),
    FIELD(cache_result, atomics_per_frame, figure),
    FIELD(cache_result, library_share, figure),
    FIELD(cache_result, library, text),
    FIELD(cache_result, levels, LIST(level_misses)),
    FIELD(cache_result, tlb, tlb_misses),
    FIELD(cache_result, fetched_bytes_per_frame, figure),
    FIELD(cache_result, line_utilization, figure),
    FIELD(cache_result, written_share, figure),
    FIELD(cache_result, touched_bytes_per_frame, figure),
    FIELD(cache_result, working_set_bytes, count),
    FIELD(cache_result, curve, miss_curve),
    FIELD(cache_result, phases, LIST(phase_misses)),
    FIELD(cache_result, lines, LIST_OR_NULL(line_misses)),
    FIELD(cache_result, picture, POINTER(memory_picture)),
    FIELD(cache_result, unmeasured, cache_unmeasured),
};
static const struct type cache_result_type = {RECORD(cache_result, cache_result_fields)};

static const struct field probe_point_fields[] = {
    FIELD(probe_point, bytes, count),
    FIELD(probe_point, level, text),
    FIELD(probe_point, latency_ns, figure),
    FIELD(probe_point, read_gb_per_s, figure),
    FIELD(probe_point, read_write_gb_per_s, figure),
};
static const struct type probe_point = {RECORD(probe_point, probe_point_fields)};

static const struct field probe_result_fields[] = {
    FIELD(probe_result, isa, text),
    FIELD(probe_result, points, LIST(probe_point)),
};
static const struct type probe_result_type = {RECORD(probe_result, probe_result_fields)};

static const struct field bandwidth_limit_fields[] = {
    FIELD(bandwidth_limit, level, text),      FIELD(bandwidth_limit, bytes_per_frame, figure),
    FIELD(bandwidth_limit, gb_per_s, figure), FIELD(bandwidth_limit, probed_gb_per_s, figure),
    FIELD(bandwidth_limit, share, figure),
};
static const struct type bandwidth_limit_type = {RECORD(bandwidth_limit, bandwidth_limit_fields)};

/* --- The tables for the records of origin.h. */

static const struct field plan_summary_fields[] = {
    FIELD(plan_summary, command, text),         FIELD(plan_summary, preset, text),
    FIELD(plan_summary, arguments, LIST(text)), FIELD(plan_summary, duels, integer),
    FIELD(plan_summary, digest, text),          FIELD(plan_summary, crossover, text),
};
static const struct type plan_summary_type = {RECORD(plan_summary, plan_summary_fields)};

static const struct field cache_summary_fields[] = {
    FIELD(cache_summary, name, text),
    FIELD(cache_summary, level, count),
    FIELD(cache_summary, bytes, count),
    FIELD(cache_summary, line_bytes, count),
    FIELD(cache_summary, ways, count),
    FIELD(cache_summary, shared_by, count),
    FIELD(cache_summary, effective_bytes, count),
};
static const struct type cache_summary = {RECORD(cache_summary, cache_summary_fields)};

static const struct field counter_event_names_fields[] = {
    COUNTER_FIELDS(counter_event_names, names, text),
};
static const struct type counter_event_names = {
    RECORD(counter_event_names, counter_event_names_fields)};

static const struct field machine_summary_fields[] = {
    FIELD(machine_summary, cpu, text),
    FIELD(machine_summary, architecture, text),
    FIELD(machine_summary, isa, text),
    FIELD(machine_summary, cores, count),
    FIELD(machine_summary, logical_cpus, count),
    FIELD(machine_summary, core_kinds, count),
    FIELD(machine_summary, memory_bytes, count),
    FIELD(machine_summary, pinned_cpu, integer_or_null),
    FIELD(machine_summary, pinned_core_kind, text),
    FIELD(machine_summary, caches, LIST(cache_summary)),
    FIELD(machine_summary, caches_from, text),
    FIELD(machine_summary, kernel, text),
    FIELD(machine_summary, governor, text),
    FIELD(machine_summary, turbo, flag_or_null),
    FIELD(machine_summary, huge_pages, text),
    RENAMED(machine_summary, "virtual", virtualized, flag_or_null),
    FIELD(machine_summary, eviction, text),
    FIELD(machine_summary, counter_events, counter_event_names),
};
const struct type machine_type = {RECORD(machine_summary, machine_summary_fields)};

static const struct field build_summary_fields[] = {
    FIELD(build_summary, version, text),
    FIELD(build_summary, commit, text),
    FIELD(build_summary, digest, text),
    FIELD(build_summary, compiler, text),
    FIELD(build_summary, flags, text),
    FIELD(build_summary, peer_flags, text),
    FIELD(build_summary, type, text),
    FIELD(build_summary, sanitizer, text),
    FIELD(build_summary, fit_for_timing, flag_or_null),
    FIELD(build_summary, google_benchmark, text),
    FIELD(build_summary, hwloc, text),
};
const struct type build_type = {RECORD(build_summary, build_summary_fields)};

/* --- The tables for the records of conclusions.h. */

// NOLINTBEGIN(bugprone-macro-parentheses): it takes a name
#define SERIES_FIELDS(record)                                                                      \
    RENAMED(record, "pattern", series.pattern, text),                                              \
        RENAMED(record, "scenario", series.scenario, text),                                        \
        RENAMED(record, "parameter", series.parameter, text),                                      \
        RENAMED(record, "fixed", series.fixed, MAP(setting_value_type)),                           \
        RENAMED(record, "duels", series.duels, LIST(integer))
// NOLINTEND(bugprone-macro-parentheses)

static const struct field range_fields[] = {
    FIELD(range, values, LIST(setting_value_type)),
    FIELD(range, winner, text),
    FIELD(range, contenders, LIST(text)),
    FIELD(range, tie, flag),
    FIELD(range, spoiled, flag),
    FIELD(range, repeats_input, flag),
};
static const struct type range = {RECORD(range, range_fields)};

static const struct field crossover_fields[] = {
    FIELD(crossover, from, LIST(text)),
    FIELD(crossover, to, LIST(text)),
    FIELD(crossover, low, setting_value_type),
    FIELD(crossover, high, setting_value_type),
    FIELD(crossover, unresolved, LIST(setting_value_type)),
    FIELD(crossover, not_timed, LIST(text)),
};
static const struct type crossover = {RECORD(crossover, crossover_fields)};

static const struct field sweep_fields[] = {
    SERIES_FIELDS(sweep),
    FIELD(sweep, ranges, LIST(range)),
    FIELD(sweep, crossovers, LIST(crossover)),
    FIELD(sweep, baseline_crossovers, LIST(crossover)),
};
static const struct type sweep_type = {RECORD(sweep, sweep_fields)};

static const struct field threshold_fields[] = {
    SERIES_FIELDS(threshold),
    FIELD(threshold, pays, figure),
    FIELD(threshold, stops, figure),
};
static const struct type threshold_type = {RECORD(threshold, threshold_fields)};

static const struct field capacity_fields[] = {
    FIELD(capacity, fits, count),
    FIELD(capacity, exceeds, count),
    FIELD(capacity, estimate, count),
};
static const struct type capacity = {RECORD(capacity, capacity_fields)};

static const struct field entry_capacity_fields[] = {
    FIELD(entry_capacity, label, text),
    FIELD(entry_capacity, typical, capacity),
    FIELD(entry_capacity, p99, capacity),
};
static const struct type entry_capacity = {RECORD(entry_capacity, entry_capacity_fields)};

static const struct field budget_fields[] = {
    SERIES_FIELDS(budget),
    FIELD(budget, entries, LIST(entry_capacity)),
};
static const struct type budget_type = {RECORD(budget, budget_fields)};

/* --- The tables for the records of struct_results.h. */

static const struct field field_use_result_fields[] = {
    FIELD(field_use_result, system, text),
    FIELD(field_use_result, touches, figure),
    FIELD(field_use_result, reads, figure),
    FIELD(field_use_result, writes, figure),
};
static const struct type field_use_result = {RECORD(field_use_result, field_use_result_fields)};

static const struct field field_result_fields[] = {
    FIELD(field_result, name, text),       FIELD(field_result, type, text),
    FIELD(field_result, offset, integer),  FIELD(field_result, bytes, integer),
    FIELD(field_result, kept_whole, text), FIELD(field_result, uses, LIST(field_use_result)),
};
static const struct type field_result = {RECORD(field_result, field_result_fields)};

static const struct field system_result_fields[] = {
    FIELD(system_result, name, text),
    FIELD(system_result, kind, text),
    FIELD(system_result, share, figure),
    FIELD(system_result, visits_per_item, figure),
};
static const struct type system_result = {RECORD(system_result, system_result_fields)};

static const struct field array_result_fields[] = {
    FIELD(array_result, name, text),
    FIELD(array_result, bytes, integer),
    FIELD(array_result, items, integer),
    FIELD(array_result, fields, LIST(text)),
};
static const struct type array_result = {RECORD(array_result, array_result_fields)};

static const struct field layout_result_fields[] = {
    FIELD(layout_result, variant, text),
    FIELD(layout_result, arrays, LIST(array_result)),
    FIELD(layout_result, keeps_addresses, flag),
};
static const struct type layout_result = {RECORD(layout_result, layout_result_fields)};

static const struct field struct_result_fields[] = {
    FIELD(struct_result, name, text),
    FIELD(struct_result, bytes, integer),
    FIELD(struct_result, fields, LIST(field_result)),
    FIELD(struct_result, systems, LIST(system_result)),
    FIELD(struct_result, layouts, LIST(layout_result)),
    FIELD(struct_result, warnings, LIST(text)),
    FIELD(struct_result, left_out, LIST(text)),
    FIELD(struct_result, pointing_field, text),
    FIELD(struct_result, is_on_heap, flag),
    FIELD(struct_result, is_model, flag),
};
static const struct type struct_result_type = {RECORD(struct_result, struct_result_fields)};

/* --- The tables for the records of results.h. */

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

static const char *const clock_names[] = {
    [TIMED_BY_CPU] = "cpu", [TIMED_BY_WALL] = "wall", [TIMED_BY_FIGURE] = "figure"};
static const struct type duel_clock = {ENUM(clock_names)};

static const char *const outcome_names[] = {[OUTCOME_WIN] = "win",
                                            [OUTCOME_TIE] = "tie",
                                            [OUTCOME_TOO_NOISY] = "too_noisy",
                                            [OUTCOME_NO_RIVAL] = "no_rival",
                                            [OUTCOME_SPOILED] = "spoiled",
                                            [OUTCOME_REPEATS_INPUT] = "repeats_input"};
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
    [CAUSE_LIBRARY_CODE] = "library_code",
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
    FIELD(process_samples, figure_ns, LIST_OR_NULL(figure)),
    FIELD(process_samples, stopwatch_ns, figure),
};
static const struct type process_samples = {RECORD(process_samples, process_samples_fields),
                                            .omits_nulls = true};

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
    FIELD(entry_result, allocator, text),
    FIELD(entry_result, variables, text),
    FIELD(entry_result, status, status),
    FIELD(entry_result, reason, text),
    FIELD(entry_result, reason_kind, reason_kind),
    FIELD(entry_result, digest, text),
    FIELD(entry_result, unverified, flag),
    FIELD(entry_result, rounding, figure),
    FIELD(entry_result, ns_per_frame, figure),
    FIELD(entry_result, ns_per_item, figure),
    FIELD(entry_result, fresh_ns_per_frame, figure),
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

static const struct field command_summary_fields[] = {
    FIELD(command_summary, exit_status, integer),
    FIELD(command_summary, files, integer),
    FIELD(command_summary, compared_lines, integer),
    FIELD(command_summary, varying_lines, integer),
};
static const struct type command_summary = {RECORD(command_summary, command_summary_fields)};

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
    FIELD(duel_result, commands, POINTER(command_summary)),
    FIELD(duel_result, clock, duel_clock),
    FIELD(duel_result, processes, integer),
    RENAMED(duel_result, "yardstick_ns", calibration, calibration_times),
    FIELD(duel_result, drift, figure),
    FIELD(duel_result, frame_limit_ns, figure),
    FIELD(duel_result, spoiled, flag),
    FIELD(duel_result, repeats_input, flag),
    FIELD(duel_result, baseline, text),
    FIELD(duel_result, outcome, outcome),
    FIELD(duel_result, winner, text),
    FIELD(duel_result, recommended, text),
    FIELD(duel_result, contenders, LIST(text)),
    FIELD(duel_result, cpus, LIST_OR_NULL(integer)),
    FIELD(duel_result, warnings, LIST(text)),
    FIELD(duel_result, cache_model, POINTER(cache_model_type)),
    FIELD(duel_result, analyzed_for_summary, flag),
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
