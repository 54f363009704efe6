/* The patterns and variants that this process knows. All are registered at run time, the built-in
 * ones first, so those have the same indices in a worker. */
#ifndef HARNESS_RACE_CATALOG_CATALOG_H
#define HARNESS_RACE_CATALOG_CATALOG_H

#include "base/failure.h"
#include "base/names.h"
#include "patterns/workload.h"
#include "race/catalog/library.h"

#include <stdint.h>

/* --- The names of the instruction sets that variants are built for. */

/* "portable", "avx2", "avx512" or "neon", for a set of cd_cpu_feature. */
const char *isa_name(uint32_t features);
bool parse_isa(const char *name, uint32_t *features, struct failure *failure);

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

size_t index_of_variant(const struct cd_variant *variant);

/* For this folder only. NULL for a built-in variant. */
const struct plugin *plugin_of(const struct cd_variant *variant);

/* Every variant has one. That of the built-in ones is all zeros. */
const struct library *library_of(const struct cd_variant *variant);
/* REASON_NONE, or why it cannot play anywhere. */
struct reason defect_of(const struct cd_variant *variant);
/* Whether our own tests vouch that it starts no threads and puts off no work. */
bool is_trusted(const struct cd_variant *variant);
/* Whether --add asked for it, and each of those in turn. */
bool is_added(const struct cd_variant *variant);
const struct cd_variant *added_variant(size_t index);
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

/* --- The patterns and variants that are linked into this program. Meson generates their lists. */

/* Adds them to the catalog, in the way that any others are added. */
bool add_builtins(struct failure *failure);

#endif
