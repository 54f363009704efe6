/* The tables for the records of struct_results.h. */
#include "results/format_tables.h"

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
};
static const struct type layout_result = {RECORD(layout_result, layout_result_fields)};

static const struct field struct_result_fields[] = {
    FIELD(struct_result, name, text),
    FIELD(struct_result, bytes, integer),
    FIELD(struct_result, fields, LIST(field_result)),
    FIELD(struct_result, systems, LIST(system_result)),
    FIELD(struct_result, layouts, LIST(layout_result)),
    FIELD(struct_result, warnings, LIST(text)),
};
const struct type struct_result_type = {RECORD(struct_result, struct_result_fields)};
