/* The tables for the records of profile_results.h. */
#include "results/format_tables.h"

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
    FIELD(measured_time, seconds, figure),        FIELD(measured_time, cpu_seconds, figure),
    FIELD(measured_time, frames, integer),        FIELD(measured_time, samples, integer),
    FIELD(measured_time, memory_share, figure),   FIELD(measured_time, most_memory_share, figure),
    FIELD(measured_time, traced_seconds, figure), FIELD(measured_time, extra_seconds, figure),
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
