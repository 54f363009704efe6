/* The patterns and variants that this process knows. All are registered at run time, the built-in
 * ones first. Each keeps its index, by which a child process finds it. */
#ifndef HARNESS_CATALOG_CATALOG_H
#define HARNESS_CATALOG_CATALOG_H

#include "catalog/library.h"
#include "common/choices.h"
#include "workloads/workload.h"

enum { PATTERN_LIMIT = 32, PLUGIN_LIMIT = 640 };

/* A variant from a library. The descriptor is a copy in this version's layout. */
struct plugin {
    struct cd_variant variant;
    struct word name;
    const struct library *library;
    const char *symbol;   /* of the descriptor there */
    bool is_rebuild;      /* of a variant that came before it, by another toolchain */
    struct reason defect; /* if it has one, it cannot play */
};

/* For what lasts as long as the catalog. */
struct arena *catalog_arena(void);

/* What is added must outlive the catalog's use. */
bool catalog_add_pattern(const struct workload *workload, struct failure *failure);
/* A pattern's first variant is its reference. A variant that is built for several instruction sets
 * is added once for each, in a row, plainest first. */
bool catalog_add_variant(const struct cd_variant *variant, struct failure *failure);
/* Adds a copy, whose variant is called by the plugin's `name`. Only a rebuild may repeat one. */
bool catalog_add_plugin(const struct plugin *plugin, bool may_rebuild, struct failure *failure);

bool check_identifier(const char *what, const char *name, struct failure *failure);
/* Whether a new variant of the pattern may be called so. */
bool check_variant_name(const struct workload *workload, const char *name, struct failure *failure);

/* Each is NULL past the last. */
const struct workload *catalog_pattern(size_t index);
const struct cd_variant *catalog_variant(size_t index);
const struct plugin *catalog_plugin(size_t index);

size_t index_of_pattern(const struct workload *workload);
size_t index_of_variant(const struct cd_variant *variant);

/* NULL for a built-in variant. */
const struct plugin *plugin_of(const struct cd_variant *variant);
/* Whether it is from a file of --add. */
bool is_added(const struct cd_variant *variant);
/* NULL unless one of --toolchain built it. */
const struct toolchain *toolchain_of(const struct cd_variant *variant);

bool find_pattern(const char *name, const struct workload **workload, struct failure *failure);

struct variant_list {
    const struct cd_variant *variants[ENTRY_LIMIT];
    size_t count;
};

/* Each variant once, as the best build that `features` allow, or its plainest if they allow none.
 */
struct variant_list variants_of(const struct workload *workload, uint32_t features);
/* For each instruction set. */
struct variant_list builds_of(const struct cd_variant *variant);
/* By each --toolchain. It is empty for a peer, or for a library that came built. */
struct variant_list toolchain_builds_of(const struct cd_variant *variant);

/* Why the variant cannot play this scenario, or NULL. */
const char *excluded_from(const struct workload *workload, const struct scenario *scenario,
                          const struct cd_variant *variant);

/* Its name, with the tag of its toolchain if there are several: soa@clang */
struct word name_of_build(const struct cd_variant *variant);

const char *kind_name(enum cd_kind kind);

#endif
