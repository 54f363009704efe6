/* What `layout` has found out about a user's struct. docs/results.md says what each field means. */
#ifndef HARNESS_RESULTS_STRUCT_RESULTS_H
#define HARNESS_RESULTS_STRUCT_RESULTS_H

#include "base/arena.h"

/* Shares of the system's visits. */
struct field_use_result {
    const char *system;
    double touches, reads, writes;
    const char *unknown;
};

struct field_result {
    const char *name, *type;
    size_t offset, bytes;
    const char *kept_whole; /* why no layout splits it, if it has parts */
    LIST_OF(struct field_use_result) uses;
    const char *unknown;
};

struct system_result {
    const char *name, *kind; /* each, some, pairs or loop */
    double share, visits_per_item;
    const char *unknown;
};

struct array_result {
    const char *name;
    size_t bytes, items; /* of an element */
    text_list fields;
    const char *unknown;
};

struct layout_result {
    const char *variant;
    LIST_OF(struct array_result) arrays;
    bool keeps_addresses; /* an item is still one object */
    const char *unknown;
};

struct struct_result {
    const char *name;
    size_t bytes;
    LIST_OF(struct field_result) fields; /* by offset */
    LIST_OF(struct system_result) systems;
    LIST_OF(struct layout_result) layouts; /* the smallest change first */
    text_list warnings;
    text_list left_out;         /* sentences on the layouts that cannot hold it */
    const char *pointing_field; /* that can point to an item, or NULL */
    bool is_on_heap, is_model;
    const char *unknown;
};

#endif
