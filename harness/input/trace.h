/* Positions recorded from a game: a row for each unit and frame. */
#ifndef HARNESS_TRACE_H
#define HARNESS_TRACE_H

#include "failure.h"

#include <stddef.h>
#include <stdint.h>

struct trace_row {
    uint32_t unit; /* an index into the ids */
    float x, y;
};

struct trace_frame {
    int64_t number;
    size_t first_row, row_count;
};

struct trace {
    char name[256];             /* of the file, without its folder */
    struct trace_frame *frames; /* ascending; at least one, and none empty */
    struct trace_row *rows;     /* by frame, then by id */
    uint64_t *ids;              /* ascending */
    size_t frame_count, row_count, id_count;
    size_t most_units; /* in one frame */
    uint64_t digest;   /* of the content, however it was written */
};

bool trace_load(struct trace *trace, const char *path, struct failure *failure);
void trace_free(struct trace *trace);

#endif
