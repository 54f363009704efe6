/* A row of a table as cells. */
#ifndef HARNESS_INPUT_CELLS_H
#define HARNESS_INPUT_CELLS_H

#include "input/cell.h"

enum { CELL_LIMIT = 1024 };

struct dialect {
    char separator;   /* a space stands for any run of blanks */
    bool has_vectors; /* then each component of a printed vector is a cell */
};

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
