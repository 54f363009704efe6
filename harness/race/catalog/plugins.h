/* Adds to the catalog the variants and cases of a library: a user's, or ours as a --toolchain
 * builds them. */
#ifndef HARNESS_RACE_CATALOG_PLUGINS_H
#define HARNESS_RACE_CATALOG_PLUGINS_H

#include "race/catalog/catalog.h"
#include "race/catalog/library.h"

/* What to do with a variant whose name the catalog has already. */
enum known_names { REFUSE_KNOWN_NAMES, REBUILD_KNOWN_NAMES };

/* `path` is C, C++ or a shared library. It and the options must outlive the catalog's use. A
 * variant that cannot play is added all the same, with its defect. */
bool add_variants_from(const char *path, const struct compile_options *options,
                       enum known_names known, struct failure *failure);

/* The same for a library in the catalog's arena, which has its path and recipe. */
bool add_library(struct library *library, enum known_names known, struct failure *failure);

/* Adds only the variant or case of that symbol, from a library that is loaded. */
bool add_symbol(const struct library *library, const char *symbol, struct failure *failure);

/* For what a compiler would answer with thousands of errors. */
bool check_source_encoding(const char *path, struct failure *failure);

/* --- Our own variants, built again by a user's --toolchain from the sources in the kit. */

/* Those of the pattern that are `named`, or all if none is. Peers are left as they are. */
bool add_rebuilds(const struct workload *workload, const struct names *named,
                  const struct compile_options *options, struct failure *failure);

/* Loads its library again from `file`, and points `copy` to the functions there. */
bool load_own_copy(const struct cd_variant *variant, const char *file, struct module *module,
                   struct cd_variant *copy, struct failure *failure);

#endif
