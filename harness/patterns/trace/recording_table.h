/* Reads the rows of a table of positions, in the order of the file. */
#ifndef HARNESS_PATTERNS_TRACE_RECORDING_TABLE_H
#define HARNESS_PATTERNS_TRACE_RECORDING_TABLE_H

#include "patterns/trace/intern_table.h"
#include "patterns/trace/table_shape.h"

#include <stdio.h>

/* Added to a frame's number, so that the negative ones sort first. */
#define FRAME_BIAS (UINT64_C(1) << 63)

struct parsed_row {
    uint32_t frame, unit; /* indices into the intern tables */
    uint32_t line : 31;
    uint32_t follows_header : 1;
    float position[3];
};

/* Zero is valid and empty. */
struct recording_table {
    struct buffer rows;
    struct intern_table frames, units;
    bool has_times; /* then the frames' keys give only their order */
    struct column_choice choice;
    size_t rows_without_position;
    bool lacks_some_z;   /* which is then 0 */
    size_t cut_off_line; /* or 0 */
};

/* `decimal_mark` is 0 unless the user gave it. A failure's message starts with the line, if there
 * is one to blame. */
bool recording_table_read(struct recording_table *table, FILE *stream,
                          const struct column_wishes *wishes, char decimal_mark,
                          struct failure *failure);
void recording_table_free(struct recording_table *table);

#endif
