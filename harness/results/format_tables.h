/* What the tables of the format are written with. */
#ifndef HARNESS_RESULTS_FORMAT_TABLES_H
#define HARNESS_RESULTS_FORMAT_TABLES_H

#include "results/field_type.h"
#include "results/results.h"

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

extern const struct type cache_model_type, profile_type;

#endif
