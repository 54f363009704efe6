/* A file for `cacheduel layout` that resembles a profiled program: its struct, and a system for
 * each function that goes through the items. */
#ifndef HARNESS_LAYOUT_STARTER_H
#define HARNESS_LAYOUT_STARTER_H

#include "results/program_model.h"

struct layout_starter {
    const char *name, *ending; /* for its file */
    size_t items;              /* for --n */
    const char *flags;         /* for --cflags, or NULL */
    const char *text;
    const char *obstacle; /* the compiler's error, if that is why it has a copy; or NULL */
};

/* It includes the program's own header if that compiles, and otherwise has a copy of the struct.
 * False if `layout` could not take the type. */
bool write_layout_starter(struct layout_starter *starter, const struct program_model *model,
                          struct arena *arena);

#endif
