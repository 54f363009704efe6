/* Reads the rows of a table of positions, in the order of the file. */
#ifndef HARNESS_TRACE_TABLE_H
#define HARNESS_TRACE_TABLE_H

#include "columns.h"
#include "roll.h"

#include <stdio.h>

/* Added to a frame's number, so that the negative ones sort first. */
#define FRAME_BIAS (UINT64_C(1) << 63)

struct table_row {
    uint32_t frame, unit; /* indices into the rolls */
    uint32_t line;
    float position[3];
};

/* Zero is valid and empty. */
struct table {
    struct buffer rows;
    struct roll frames, units;
    size_t rows_without_position;
};

/* A failure's message starts with the line, if there is one to blame. */
bool table_read(struct table *table, FILE *stream, const struct column_wishes *wishes,
                struct failure *failure);
void table_free(struct table *table);

#endif
