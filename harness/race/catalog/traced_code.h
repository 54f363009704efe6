/* The traced builds of the variants: one library for ours, and one for each library that
 * was compiled for the catalog.
 * Like the catalog, they belong to the process. */
#ifndef HARNESS_RACE_CATALOG_TRACED_CODE_H
#define HARNESS_RACE_CATALOG_TRACED_CODE_H

#include "base/debug/source_lines.h"
#include "base/os/module.h"
#include "race/catalog/catalog.h"
#include "race/catalog/compiler.h"

struct traced_library {
    struct module module;
    double built;             /* when its file was written */
    struct debug_file *lines; /* or NULL, for the reason that follows */
    struct failure no_lines;
    struct static_data statics; /* of a user's file */
    const struct library *timed;
    struct path file; /* from which a worker can load it */
};

/* For all that the catalog holds. Call traced_code_unload either way. */
bool traced_code_load(struct failure *failure);
void traced_code_unload(void);

/* In a worker: the one library that has the variant's traced build. */
bool traced_code_load_file(const char *file, const struct cd_variant *variant,
                           struct failure *failure);

/* NULL for a variant that came built. */
const struct traced_library *traced_library_of(const struct cd_variant *variant);
/* NULL if it has none. */
const struct cd_variant *traced_build_of(const struct cd_variant *variant);

#endif
