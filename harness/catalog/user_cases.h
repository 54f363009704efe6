/* Adds to the catalog what a library declares with the macros of duel.h. */
#ifndef HARNESS_CATALOG_USER_CASES_H
#define HARNESS_CATALOG_USER_CASES_H

#include "catalog/library.h"

/* Adds the number of cases and other declarations to `count`. */
bool add_cases(const struct library *library, bool may_rebuild, size_t *count,
               struct failure *failure);

#endif
