#include "results/format.h"

#include "results/results.h"

/* --- Within results/: what the tables of the format are written with. */

// NOLINTBEGIN(bugprone-macro-parentheses): these take types and names
// clang-format off
#define FIELD(record, member, type) {#member, offsetof(struct record, member), &type}
#define RENAMED(record, key, member, type) {key, offsetof(struct record, member), &type}

#define RECORD(record, table) \
    TYPE_RECORD, sizeof(struct record), .fields = table, .count = COUNT_OF(table), \
    .unknown_offset = offsetof(struct record, unknown)
#define ENUM(table) TYPE_ENUM, sizeof(int), .names = table, .count = COUNT_OF(table)

#define POINTER(element) (const struct type){TYPE_POINTER, sizeof(void *), &element}
#define MAP(element) (const struct type){TYPE_MAP, sizeof(untyped_list), &element}
#define LIST(element) (const struct type){TYPE_LIST, sizeof(untyped_list), &element}
#define LIST_OR_NULL(element) \
    (const struct type){TYPE_LIST, sizeof(untyped_list), &element, .nullable = true}
// clang-format on

#define COUNTER_FIELDS(record, array, type)                                                        \
    RENAMED(record, "cycles", array[COUNTER_CYCLES], type),                                        \
        RENAMED(record, "instructions", array[COUNTER_INSTRUCTIONS], type),                        \
        RENAMED(record, "branch_misses", array[COUNTER_BRANCH_MISSES], type),                      \
        RENAMED(record, "l1d_misses", array[COUNTER_L1D_MISSES], type),                            \
        RENAMED(record, "llc_misses", array[COUNTER_LLC_MISSES], type),                            \
        RENAMED(record, "dtlb_misses", array[COUNTER_DTLB_MISSES], type),                          \
        RENAMED(record, "page_faults", array[COUNTER_PAGE_FAULTS], type)
_Static_assert(COUNTER_COUNT == 7, "each counter has a field");
// NOLINTEND(bugprone-macro-parentheses)

static const struct type text = {TYPE_TEXT, sizeof(const char *)};
static const struct type source_code = {TYPE_TEXT, sizeof(const char *), .is_source = true};
static const struct type figure = {TYPE_FIGURE, sizeof(double)};
static const struct type count = {TYPE_COUNT, sizeof(size_t)};
static const struct type integer = {TYPE_INTEGER, sizeof(size_t)};
static const struct type integer_or_null = {TYPE_INT, sizeof(int)};
static const struct type flag = {TYPE_FLAG, sizeof(bool)};
static const struct type flag_or_null = {TYPE_SWITCH, sizeof(enum switch_state)};

extern const struct type plan_summary_type, cache_model_type, cache_result_type, probe_result_type,
    bandwidth_limit_type, sweep_type, threshold_type, budget_type, struct_result_type, profile_type;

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
const struct type cache_result_type = {RECORD(cache_result, cache_result_fields)};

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
const struct type probe_result_type = {RECORD(probe_result, probe_result_fields)};

static const struct field bandwidth_limit_fields[] = {
    FIELD(bandwidth_limit, level, text),      FIELD(bandwidth_limit, bytes_per_frame, figure),
    FIELD(bandwidth_limit, gb_per_s, figure), FIELD(bandwidth_limit, probed_gb_per_s, figure),
    FIELD(bandwidth_limit, share, figure),
};
const struct type bandwidth_limit_type = {RECORD(bandwidth_limit, bandwidth_limit_fields)};

/* --- The tables for the records of origin.h. */

static const struct field plan_summary_fields[] = {
    FIELD(plan_summary, command, text),         FIELD(plan_summary, preset, text),
    FIELD(plan_summary, arguments, LIST(text)), FIELD(plan_summary, duels, integer),
    FIELD(plan_summary, digest, text),          FIELD(plan_summary, crossover, text),
};
const struct type plan_summary_type = {RECORD(plan_summary, plan_summary_fields)};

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
const struct type sweep_type = {RECORD(sweep, sweep_fields)};

static const struct field threshold_fields[] = {
    SERIES_FIELDS(threshold),
    FIELD(threshold, pays, figure),
    FIELD(threshold, stops, figure),
};
const struct type threshold_type = {RECORD(threshold, threshold_fields)};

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
const struct type budget_type = {RECORD(budget, budget_fields)};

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
const struct type struct_result_type = {RECORD(struct_result, struct_result_fields)};

/* --- The tables for the records of profile_results.h. */

// NOLINTBEGIN(bugprone-macro-parentheses): it takes a name
#define MISS_FIELDS(record)                                                                        \
    RENAMED(record, "misses", traffic.misses, LIST(figure)),                                       \
        RENAMED(record, "scattered", traffic.scattered, LIST(figure)),                             \
        RENAMED(record, "software_prefetched", traffic.prefetched, LIST(figure)),                  \
        RENAMED(record, "chained", traffic.chained, LIST(figure)),                                 \
        RENAMED(record, "tlb_misses", traffic.tlb_misses, figure),                                 \
        RENAMED(record, "coherence_misses", traffic.coherence_misses, figure)
#define TRAFFIC_FIELDS(record)                                                                     \
    RENAMED(record, "accesses", traffic.accesses, figure), MISS_FIELDS(record),                    \
        RENAMED(record, "line_use", traffic.line_use, figure)
// NOLINTEND(bugprone-macro-parentheses)

static const char *const memory_kind_names[] = {[MEMORY_HEAP] = "heap",
                                                [MEMORY_GLOBAL] = "global",
                                                [MEMORY_STATIC] = "static",
                                                [MEMORY_STACK] = "stack"};
static const struct type memory_kind = {ENUM(memory_kind_names)};

static const char *const sharing_kind_names[] = {
    [SHARING_FALSE] = "false", [SHARING_TRUE] = "true"};
static const struct type sharing_kind = {ENUM(sharing_kind_names)};

static const struct field level_total_fields[] = {
    FIELD(level_total, name, text),
    FIELD(level_total, misses, figure),
    FIELD(level_total, scattered, figure),
};
static const struct type level_total = {RECORD(level_total, level_total_fields)};

static const struct field function_row_fields[] = {
    FIELD(code_row, name, text),
    FIELD(code_row, file, text),
    FIELD(code_row, time_share, figure),
    TRAFFIC_FIELDS(code_row),
    RENAMED(code_row, "working_set_bytes", traffic.working_set_bytes, count),
};
static const struct type function_row = {RECORD(code_row, function_row_fields)};

static const struct field named_row_fields[] = {
    FIELD(code_row, name, text),
    TRAFFIC_FIELDS(code_row),
    RENAMED(code_row, "working_set_bytes", traffic.working_set_bytes, count),
};
static const struct type named_row = {RECORD(code_row, named_row_fields)};

static const struct field line_row_fields[] = {
    FIELD(code_row, file, text),
    FIELD(code_row, line, count),
    FIELD(code_row, source_digest, text),
    RENAMED(code_row, "function", name, text),
    FIELD(code_row, time_share, figure),
    TRAFFIC_FIELDS(code_row),
    RENAMED(code_row, "working_set_bytes", traffic.working_set_bytes, count),
};
static const struct type line_row = {RECORD(code_row, line_row_fields)};

static const struct field source_line_fields[] = {
    FIELD(source_line, function, text),
    FIELD(source_line, file, text),
    FIELD(source_line, line, count),
};
static const struct type source_line = {RECORD(source_line, source_line_fields), .nullable = true};

static const struct field call_row_fields[] = {
    FIELD(call_row, depth, integer),
    RENAMED(call_row, "function", place.function, text),
    RENAMED(call_row, "file", place.file, text),
    RENAMED(call_row, "line", place.line, count),
    RENAMED(call_row, "inlined", is_inlined, flag),
    RENAMED(call_row, "helper", is_helper, flag),
    MISS_FIELDS(call_row),
};
static const struct type call_row = {RECORD(call_row, call_row_fields)};

static const struct field allocation_row_fields[] = {
    FIELD(allocation_row, name, text),
    FIELD(allocation_row, kind, memory_kind),
    FIELD(allocation_row, type_share, figure),
    FIELD(allocation_row, type, text),
    FIELD(allocation_row, blocks, count),
    FIELD(allocation_row, bytes, count),
    FIELD(allocation_row, site, source_line),
    FIELD(allocation_row, hottest, source_line),
    TRAFFIC_FIELDS(allocation_row),
    RENAMED(allocation_row, "working_set_bytes", traffic.working_set_bytes, count),
};
static const struct type allocation_row = {RECORD(allocation_row, allocation_row_fields)};

static const struct field profiled_field_fields[] = {
    FIELD(profiled_field, name, text),
    FIELD(profiled_field, type, text),
    FIELD(profiled_field, numbers, text),
    FIELD(profiled_field, offset, integer),
    FIELD(profiled_field, bytes, integer),
    FIELD(profiled_field, accesses, figure),
    FIELD(profiled_field, writes, figure),
    FIELD(profiled_field, misses, LIST_OR_NULL(figure)),
    FIELD(profiled_field, fetched_bytes, figure),
    FIELD(profiled_field, unused_bytes, figure),
};
static const struct type profiled_field = {RECORD(profiled_field, profiled_field_fields)};

static const struct field field_accesses_fields[] = {
    FIELD(field_accesses, name, text),
    FIELD(field_accesses, reads, figure),
    FIELD(field_accesses, writes, figure),
};
static const struct type field_accesses = {RECORD(field_accesses, field_accesses_fields)};

static const struct field type_use_fields[] = {
    FIELD(type_use, function, text),
    FIELD(type_use, used_bytes, integer),
    FIELD(type_use, fields, LIST(field_accesses)),
    TRAFFIC_FIELDS(type_use),
};
static const struct type type_use = {RECORD(type_use, type_use_fields)};

static const struct field type_row_fields[] = {
    FIELD(type_row, name, text),
    FIELD(type_row, base, text),
    FIELD(type_row, bytes, integer),
    FIELD(type_row, items, integer),
    FIELD(type_row, arrays, integer),
    TRAFFIC_FIELDS(type_row),
    RENAMED(type_row, "working_set_bytes", traffic.working_set_bytes, count),
    FIELD(type_row, fields, LIST(profiled_field)),
    FIELD(type_row, uses, LIST(type_use)),
};
static const struct type type_row = {RECORD(type_row, type_row_fields)};

static const struct field shared_access_fields[] = {
    FIELD(shared_access, thread, integer),
    FIELD(shared_access, data, text),
    FIELD(shared_access, type, text),
    FIELD(shared_access, field, text),
    FIELD(shared_access, offset, integer),
    RENAMED(shared_access, "function", place.function, text),
    RENAMED(shared_access, "file", place.file, text),
    RENAMED(shared_access, "line", place.line, count),
    FIELD(shared_access, writes, flag),
    FIELD(shared_access, misses, figure),
};
static const struct type shared_access = {RECORD(shared_access, shared_access_fields)};

static const struct field sharing_row_fields[] = {
    FIELD(sharing_row, kind, sharing_kind),
    FIELD(sharing_row, misses, figure),
    FIELD(sharing_row, cache_lines, figure),
    FIELD(sharing_row, accesses, LIST(shared_access)),
};
static const struct type sharing_row = {RECORD(sharing_row, sharing_row_fields)};

static const struct field source_excerpt_fields[] = {
    FIELD(source_excerpt, file, text),
    FIELD(source_excerpt, first_line, integer),
    FIELD(source_excerpt, lines, LIST(source_code)),
};
static const struct type source_excerpt = {RECORD(source_excerpt, source_excerpt_fields)};
static const struct type source_excerpts = {TYPE_LIST, sizeof(untyped_list), &source_excerpt,
                                            .is_source = true};

static const struct field time_share_fields[] = {
    FIELD(time_share, name, text),
    FIELD(time_share, share, figure),
};
static const struct type time_share = {RECORD(time_share, time_share_fields)};

static const struct field untraced_code_fields[] = {
    FIELD(untraced_code, libraries, LIST(text)),   FIELD(untraced_code, functions, LIST(text)),
    FIELD(untraced_code, function_count, integer), FIELD(untraced_code, constants, flag),
    FIELD(untraced_code, time_share, figure),      FIELD(untraced_code, parts, LIST(time_share)),
    FIELD(untraced_code, samples, integer),        FIELD(untraced_code, was_tracing, flag),
    FIELD(untraced_code, unmeasured, text),
};
static const struct type untraced_code = {RECORD(untraced_code, untraced_code_fields)};

static const char *const cure_names[] = {[CURE_SWAP_LOOPS] = "swap_loops",
                                         [CURE_PAD_ROWS] = "pad_rows",
                                         [CURE_REORDER] = "reorder",
                                         [CURE_SPLIT] = "split",
                                         [CURE_KEEP_OUT_OF_LINE] = "keep_out_of_line",
                                         [CURE_POOL] = "pool_blocks",
                                         [CURE_PREFETCH] = "prefetch",
                                         [CURE_HUGE_PAGES] = "huge_pages",
                                         [CURE_PAD_APART] = "pad_apart",
                                         [CURE_COPY_FOR_EACH_THREAD] = "copy_for_each_thread"};
static const struct type cure_kind = {ENUM(cure_names)};

static const struct field finding_row_fields[] = {
    FIELD(finding_row, cure, cure_kind),      FIELD(finding_row, type, text),
    FIELD(finding_row, allocation, text),     FIELD(finding_row, place, source_line),
    FIELD(finding_row, members, LIST(text)),  FIELD(finding_row, bytes, count),
    FIELD(finding_row, new_bytes, count),     FIELD(finding_row, misses, figure),
    FIELD(finding_row, misses_after, figure), FIELD(finding_row, most_gain, figure),
};
static const struct type finding_row = {RECORD(finding_row, finding_row_fields)};

static const struct field frame_window_fields[] = {
    FIELD(frame_window, first, integer),
    FIELD(frame_window, last, integer),
};
static const struct type frame_window = {RECORD(frame_window, frame_window_fields)};

static const struct field frame_series_fields[] = {
    FIELD(frame_series, frames, LIST(integer)),      FIELD(frame_series, seconds, LIST(figure)),
    FIELD(frame_series, cpu_seconds, LIST(figure)),  FIELD(frame_series, misses, LIST(figure)),
    FIELD(frame_series, miss_seconds, LIST(figure)),
};
static const struct type frame_series = {RECORD(frame_series, frame_series_fields)};

static const struct field measured_time_fields[] = {
    FIELD(measured_time, seconds, figure),      FIELD(measured_time, cpu_seconds, figure),
    FIELD(measured_time, frames, integer),      FIELD(measured_time, samples, integer),
    FIELD(measured_time, memory_share, figure), FIELD(measured_time, most_memory_share, figure),
    FIELD(measured_time, unmeasured, text),
};
static const struct type measured_time = {RECORD(measured_time, measured_time_fields)};

static const struct field profile_fields[] = {
    FIELD(profile_result, program, text),
    FIELD(profile_result, exit_status, integer_or_null),
    FIELD(profile_result, signal, text),
    FIELD(profile_result, unfinished, text),
    FIELD(profile_result, frames, count),
    FIELD(profile_result, first_frame, count),
    FIELD(profile_result, windows, LIST(frame_window)),
    FIELD(profile_result, series, frame_series),
    FIELD(profile_result, time, measured_time),
    FIELD(profile_result, threads, integer),
    FIELD(profile_result, thread_names, LIST(text)),
    FIELD(profile_result, cache_model, POINTER(cache_model_type)),
    FIELD(profile_result, levels, LIST(level_total)),
    TRAFFIC_FIELDS(profile_result),
    RENAMED(profile_result, "working_set_bytes", traffic.working_set_bytes, count),
    FIELD(profile_result, untyped_share, figure),
    FIELD(profile_result, untraced, untraced_code),
    FIELD(profile_result, functions, LIST(function_row)),
    FIELD(profile_result, symbols, LIST(named_row)),
    FIELD(profile_result, lines, LIST(line_row)),
    FIELD(profile_result, zones, LIST(named_row)),
    FIELD(profile_result, calls, LIST(call_row)),
    FIELD(profile_result, allocations, LIST(allocation_row)),
    FIELD(profile_result, types, LIST(type_row)),
    FIELD(profile_result, sharing, LIST(sharing_row)),
    FIELD(profile_result, findings, LIST(finding_row)),
    FIELD(profile_result, replayed_accesses, count),
    FIELD(profile_result, sources, source_excerpts),
    FIELD(profile_result, worst_frame, POINTER(profile_type)),
};
const struct type profile_type = {RECORD(profile_result, profile_fields)};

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
