/* The cells of a row of a table, and the numbers and vectors that they hold. */
#ifndef HARNESS_PATTERNS_TRACE_CELLS_H
#define HARNESS_PATTERNS_TRACE_CELLS_H

#include "base/text.h"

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

/* A number such as 1,234.5 without its separators for thousands, in `room`. Any other cell is
 * returned as it is. */
struct cell cell_ungrouped(struct cell cell, char decimal_mark, struct word *room);

bool cell_is_number(struct cell cell);
/* Empty, or one of the usual words for no value. */
bool cell_is_missing(struct cell cell);

/* --- A vector as engines print it: (1.0, 2.0, 3.0), Vector3(1, 2, 3), float3(1f, 2f, 3f), [1 2 3],
 * X=1.0 Y=2.0 Z=3.0 and the like. It needs brackets around it, or a label on each component. */

#define VECTOR_AXES "xyzw"
enum { COMPONENT_LIMIT = sizeof VECTOR_AXES - 1 };

struct printed_vector {
    struct cell components[COMPONENT_LIMIT];
    size_t count; /* at least 2 */
};

enum { CELL_LIMIT = 1024 };

struct dialect {
    char separator;   /* a space stands for any run of blanks */
    bool has_vectors; /* then each component of a printed vector is a cell */
};

/* Whether a missing value can move the later cells of its row to the left. */
static inline bool cells_can_slip(struct dialect dialect) {
    return dialect.separator == ' ' || dialect.has_vectors;
}

struct cells {
    struct cell at[CELL_LIMIT];
    unsigned char axis[CELL_LIMIT]; /* of a vector's component, from 1; otherwise 0 */
    size_t count;                   /* also of those that found no room */
    size_t filled;                  /* up to the last that is not empty */
    size_t vectors, components;     /* among them */
    bool inside_quote;              /* so the row goes on in the next line */
};

void cells_split(struct cells *cells, const char *row, struct dialect dialect);

#endif
