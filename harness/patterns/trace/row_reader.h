/* The rows of a table that hold data, as cells: without its title, header, units and comments, and
 * without a last line that is cut off. */
#ifndef HARNESS_PATTERNS_TRACE_ROW_READER_H
#define HARNESS_PATTERNS_TRACE_ROW_READER_H

#include "base/text_stream.h"
#include "patterns/trace/table_shape.h"

enum { SAMPLED_LINES = 200 };

/* What all the rows so far have in common, by which one that is cut off shows. */
struct row_shape {
    size_t rows, fewest_cells, fewest_components;
    size_t decimals; /* of the last cell; SIZE_MAX if they vary */
};

/* Set `text.stream`, and leave the rest zero. */
struct row_reader {
    struct text_stream text;
    struct table_shape table_shape;
    struct cells cells;
    size_t line;         /* on which the row starts */
    size_t cut_off_line; /* or 0 */
    size_t repeated_headers;

    struct sampled_line sample[SAMPLED_LINES];
    size_t sampled, next_sampled;
    size_t unended_line; /* or 0 */
    struct buffer row;
    bool is_below_header;
    struct row_shape shape;
};

/* Finds the shape of the table. A failure's message starts with the line, if there is one to blame.
 */
bool row_reader_start(struct row_reader *reader, const struct column_wishes *wishes,
                      struct failure *failure);

/* Into `cells` and `line`. */
enum line_result row_reader_next(struct row_reader *reader, struct failure *failure);

void row_reader_free(struct row_reader *reader);

#endif
