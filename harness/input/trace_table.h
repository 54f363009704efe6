/* Reads the rows of a plain table of frame, id, x and y. */
#ifndef HARNESS_TRACE_TABLE_H
#define HARNESS_TRACE_TABLE_H

#include "failure.h"
#include "storage.h"

#include <stdio.h>

struct table_row {
    int64_t frame;
    uint64_t id;
    float x, y;
    size_t line;
};

/* Appends table_rows to `rows`. A failure's message starts with the line. */
bool trace_table_read(FILE *stream, struct buffer *rows, struct failure *failure);

#endif
