/* What a worker needs to get a pattern or a variant into its own catalog, as plain data. It loads
 * nothing but what it plays. */
#ifndef HARNESS_RACE_CATALOG_MANIFEST_H
#define HARNESS_RACE_CATALOG_MANIFEST_H

#include "race/catalog/catalog.h"

struct pattern_manifest {
    struct word name;
    /* The rest is for a user's pattern. */
    struct word parameters[PARAMETER_LIMIT];
    size_t parameter_count;
    struct memory_growth growth;
    bool is_threaded, has_layouts;
};

struct variant_manifest {
    struct path file; /* of its library, or empty if it is in the program */
    size_t index;     /* if it is in the program */
    char symbol[128];
    bool is_added, calls_malloc, has_fast_math;
};

struct pattern_manifest manifest_of_pattern(const struct workload *workload);
struct variant_manifest manifest_of_variant(const struct cd_variant *variant);

/* In a worker. The manifests must outlive the catalog's use. */
const struct workload *load_pattern(const struct pattern_manifest *manifest);
/* After its pattern. NULL on failure. */
const struct cd_variant *load_variant(const struct variant_manifest *manifest,
                                      struct failure *failure);

#endif
