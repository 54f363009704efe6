/* A file for `cacheduel layout`, with a copy of a profiled struct and a system for each function
 * that uses it. */
#ifndef HARNESS_LAYOUT_STARTER_H
#define HARNESS_LAYOUT_STARTER_H

#include "layout/code_text.h"
#include "results/profile_results.h"

struct layout_starter {
    const char *name; /* for its file */
    size_t items;     /* for --n */
    struct code code;
};

/* False if `layout` could not take the type. Otherwise free the code. */
bool write_layout_starter(struct layout_starter *starter, const struct type_row *type,
                          const struct profile_result *profile, struct arena *arena);

#endif
