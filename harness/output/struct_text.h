/* The words and the picture for a user's struct, which the terminal and the report share. */
#ifndef HARNESS_OUTPUT_STRUCT_TEXT_H
#define HARNESS_OUTPUT_STRUCT_TEXT_H

#include "output/sentence.h"
#include "results/struct_results.h"

enum { PICTURED_LINE_BYTES = 64 };

enum field_heat { HEAT_HOLE, HEAT_UNUSED, HEAT_COLD, HEAT_HOT };

/* The part of a field or a hole that lies in one cache line. */
struct line_segment {
    const struct field_result *field; /* NULL for a hole */
    size_t bytes;
    enum field_heat heat;
};

struct pictured_line {
    size_t offset;
    LIST_OF(struct line_segment) segments;
    size_t repeats; /* further lines that the same field fills */
};

typedef LIST_OF(struct pictured_line) line_picture;

line_picture picture_struct(const struct struct_result *described, struct arena *arena);

/* Its size, and how much of it is holes and how much is used. */
struct sentence describe_struct_size(const struct struct_result *described);

/* "every item", "0.25 n pairs" */
struct word describe_visits(const struct system_result *system);
/* "read+write", "read 12%", or empty. */
struct word describe_use(const struct field_result *field, const char *system);

/* Empty if no field has parts which must stay together. */
struct sentence describe_whole_fields(const struct struct_result *described);

#endif
