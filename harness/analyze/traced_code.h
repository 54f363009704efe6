/* The traced builds of the variants: one library for ours, and one for each library that
 * was compiled for the catalog.
 * Like the catalog, they belong to the process. */
#ifndef HARNESS_ANALYZE_TRACED_CODE_H
#define HARNESS_ANALYZE_TRACED_CODE_H

#include "cachesim/tap.h"
#include "catalog/catalog.h"
#include "catalog/compiler.h"
#include "platform/module.h"
#include "platform/source_lines.h"

struct traced_library {
    struct module module;
    struct tap *tap;
    struct debug_file *lines; /* or NULL, for the reason that follows */
    struct failure no_lines;
    struct static_data statics;  /* of a user's file */
    const struct library *timed; /* NULL for the variants in the program */
    const char *file;            /* from which a child can load a copy */
};

/* For all that the catalog holds. Call traced_code_unload either way. */
bool traced_code_load(struct failure *failure);
void traced_code_unload(void);

/* NULL for a variant that came built. */
const struct traced_library *traced_library_of(const struct cd_variant *variant);
/* NULL if it has none. */
const struct cd_variant *traced_build_of(const struct cd_variant *variant);

#endif
