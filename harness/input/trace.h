/* Positions recorded from a game: a row for each unit and frame. */
#ifndef HARNESS_TRACE_H
#define HARNESS_TRACE_H

#include "failure.h"
#include "roll.h"
#include "text.h"

#include <stdio.h>

struct trace_row {
    uint32_t unit; /* a place among the ids */
    float x, y, z;
};

struct trace_frame {
    int64_t number;
    size_t first_row, row_count;
};

struct trace {
    char name[256];             /* of the file, without its folder */
    const char *columns;        /* as the user gave them, or NULL */
    struct trace_frame *frames; /* ascending; at least one, and none empty */
    struct trace_row *rows;     /* by frame, then by unit */
    struct roll ids;            /* sorted */
    size_t frame_count, row_count;
    size_t most_units; /* in one frame */
    size_t rows_without_position;
    uint64_t digest; /* of the content, however it was written */
};

/* The path "-" is standard input. Call trace_free either way. */
bool trace_load(struct trace *trace, const char *path, const char *columns,
                struct failure *failure);
/* Into a trace that is zero but for its name and columns. */
bool trace_read(struct trace *trace, FILE *stream, struct failure *failure);
void trace_free(struct trace *trace);

/* For a message, and so perhaps cut short. */
struct word trace_describe_id(const struct trace *trace, uint32_t unit);
/* As a cell of CSV, after a comma. */
void trace_print_id(const struct trace *trace, uint32_t unit, FILE *stream);

#endif
