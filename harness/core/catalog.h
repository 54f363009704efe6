/* The patterns and variants in this executable, and those that the user adds. Meson generates the
 * two lists. */
#ifndef HARNESS_CATALOG_H
#define HARNESS_CATALOG_H

#include "choices.h"
#include "workload.h"

/* Both end with NULL. A variant that is built for several instruction sets is listed once for each,
 * in a row, plainest first. A pattern's first variant is its reference. */
extern const struct workload *const catalog_workloads[];
extern const struct cd_variant *const catalog_variants[];

enum { ENTRY_LIMIT = 48 };

struct variant_list {
    const struct cd_variant *variants[ENTRY_LIMIT];
    size_t count;
};

/* A user's variant. The descriptor is a copy in this version's layout. */
struct addition {
    struct cd_variant variant;
    struct word name;
    const char *path;      /* as the user gave it */
    uint64_t digest;       /* of its built code */
    struct failure defect; /* unless this is empty, it cannot play */
};

enum { ADDITION_LIMIT = 16 };

/* A zeroed one that now follows the built-in variants, or NULL if there are too many. */
struct addition *catalog_add(void);
/* NULL past the last. */
const struct addition *catalog_addition(size_t index);
/* NULL for a built-in variant. */
const struct addition *addition_of(const struct cd_variant *variant);

bool find_workload(const char *name, const struct workload **workload, struct failure *failure);

/* Each variant once, as the best build that `features` allow, or its plainest if they allow none.
 */
struct variant_list variants_of(const struct workload *workload, uint32_t features);
struct variant_list builds_of(const struct cd_variant *variant);

/* Why the variant cannot play this scenario, or NULL. */
const char *barred_from(const struct workload *workload, const struct scenario *scenario,
                        const struct cd_variant *variant);

const char *kind_name(enum cd_kind kind);

/* "portable", "avx2" or "neon" */
const char *isa_name(uint32_t features);
bool parse_isa(const char *name, uint32_t *features, struct failure *failure);

#endif
