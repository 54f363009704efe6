/* One cell of a table, and what it holds. */
#ifndef HARNESS_INPUT_CELL_H
#define HARNESS_INPUT_CELL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Without the blanks and quotes around it. A quote inside is still doubled. */
struct cell {
    const char *text;
    size_t length;
};

/* For "%.*s" in a message. */
#define CELL_TEXT(cell) (int)((cell).length < 40 ? (cell).length : 40), (cell).text

/* Exactly: 12, 12.0, 12,0 or 1.2e+01, but not a large one that an exponent has cut short. */
bool cell_to_whole(struct cell cell, bool *negative, uint64_t *magnitude);

/* `mark` is the decimal point or comma that it has, or else 0. The value may be infinite. */
bool cell_to_number(struct cell cell, double *value, char *mark);

bool cell_is_number(struct cell cell);
/* Empty, or one of the usual words for no value. */
bool cell_is_missing(struct cell cell);

#endif
