/* Within results/: what the tables of the format are written with. */
#ifndef HARNESS_RESULTS_FORMAT_TABLES_H
#define HARNESS_RESULTS_FORMAT_TABLES_H

#include "results/format.h"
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
// NOLINTEND(bugprone-macro-parentheses)

static const struct type text = {TYPE_TEXT, sizeof(const char *)};
static const struct type figure = {TYPE_FIGURE, sizeof(double)};
static const struct type count = {TYPE_COUNT, sizeof(size_t)};
static const struct type integer = {TYPE_INTEGER, sizeof(size_t)};
static const struct type cpu_number = {TYPE_CPU, sizeof(int)};
static const struct type flag = {TYPE_FLAG, sizeof(bool)};
static const struct type flag_or_null = {TYPE_SWITCH, sizeof(enum switch_state)};

extern const struct type cache_model_type, profile_type;

#endif
