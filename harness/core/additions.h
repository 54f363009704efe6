/* Enters the variants of a user's file in the catalog. */
#ifndef HARNESS_ADDITIONS_H
#define HARNESS_ADDITIONS_H

#include "compiler.h"

/* `path` is C, C++ or a shared library, and must outlive the catalog's use. A variant that cannot
 * play is entered all the same, with its defect. */
bool add_variants_from(const char *path, const struct recipe *recipe, struct failure *failure);

/* Whether a new variant of the pattern may be called so. */
bool check_variant_name(const struct workload *workload, const char *name, struct failure *failure);

#endif
