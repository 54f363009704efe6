/* How a table is laid out, as far as its first lines tell. */
#ifndef HARNESS_PATTERNS_TRACE_TABLE_SHAPE_H
#define HARNESS_PATTERNS_TRACE_TABLE_SHAPE_H

#include "base/text.h"
#include "patterns/trace/columns.h"

struct sampled_line {
    const char *text;
    size_t number;
};

/* Which columns are read, and on what grounds. */
struct column_choice {
    size_t columns[ROLE_COUNT];
    struct word headings[ROLE_COUNT]; /* empty if there is no header */
    bool frames_may_be_times;
    bool assumes_frame_then_id; /* as neither a header nor the user says */
    bool comment_says_otherwise;
};

struct table_shape {
    struct dialect dialect;
    struct column_choice choice;
    size_t width;       /* in cells */
    size_t first_row;   /* among the sampled lines */
    const char *header; /* or NULL */
};

/* A failure's message starts with the line, if there is one to blame. */
bool find_table_shape(struct table_shape *shape, const struct sampled_line *lines, size_t count,
                      const struct column_wishes *wishes, struct failure *failure);

/* The text of a comment, or NULL if the line is none. */
const char *comment_in(const char *line);

#endif
