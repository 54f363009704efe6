/* The tables for the records of profile_results.h. */
#include "results/format_tables.h"

// NOLINTBEGIN(bugprone-macro-parentheses): it takes a name
#define TRAFFIC_FIELDS(record)                                                                     \
    RENAMED(record, "accesses", traffic.accesses, figure),                                         \
        RENAMED(record, "misses", traffic.misses, LIST(figure)),                                   \
        RENAMED(record, "scattered", traffic.scattered, LIST(figure)),                             \
        RENAMED(record, "coherence_misses", traffic.coherence_misses, figure),                     \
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
    RENAMED(code_row, "function", name, text),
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

static const struct field allocation_row_fields[] = {
    FIELD(allocation_row, name, text),
    FIELD(allocation_row, kind, memory_kind),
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
    FIELD(source_excerpt, lines, LIST(text)),
};
static const struct type source_excerpt = {RECORD(source_excerpt, source_excerpt_fields)};

static const struct field untraced_code_fields[] = {
    FIELD(untraced_code, libraries, LIST(text)),
    FIELD(untraced_code, functions, LIST(text)),
    FIELD(untraced_code, function_count, integer),
    FIELD(untraced_code, constants, flag),
};
static const struct type untraced_code = {RECORD(untraced_code, untraced_code_fields)};

static const struct field profile_fields[] = {
    FIELD(profile_result, program, text),
    FIELD(profile_result, exit_status, integer),
    FIELD(profile_result, signal, text),
    FIELD(profile_result, frames, count),
    FIELD(profile_result, first_frame, count),
    FIELD(profile_result, threads, integer),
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
    FIELD(profile_result, allocations, LIST(allocation_row)),
    FIELD(profile_result, types, LIST(type_row)),
    FIELD(profile_result, sharing, LIST(sharing_row)),
    FIELD(profile_result, sources, LIST(source_excerpt)),
};
const struct type profile_type = {RECORD(profile_result, profile_fields)};
