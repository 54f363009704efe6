/* Adds the variants of a library to the catalog. */
#ifndef HARNESS_CATALOG_PLUGINS_H
#define HARNESS_CATALOG_PLUGINS_H

#include "catalog/library.h"

/* What a variant is whose name the catalog has already. */
enum known_names { ARE_MISTAKES, ARE_REBUILDS };

/* `path` is C, C++ or a shared library. It and the options must outlive the catalog's use. A
 * variant that cannot play is added all the same, with its defect. */
bool add_variants_from(const char *path, const struct compile_options *options,
                       enum known_names known, struct failure *failure);

/* The same for a library in the catalog's arena, which has its path and recipe. */
bool add_library(struct library *library, enum known_names known, struct failure *failure);

/* For what a compiler would answer with thousands of errors. */
bool check_source_encoding(const char *path, struct failure *failure);

#endif
