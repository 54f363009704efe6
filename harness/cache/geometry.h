/* The shape of the caches that are simulated: as the machine has them, or as the user gives them.
 */
#ifndef HARNESS_CACHE_GEOMETRY_H
#define HARNESS_CACHE_GEOMETRY_H

#include "base/os/topology.h"
#include "results/cache_results.h"

#include <stdbool.h>
#include <stddef.h>

enum { LEVEL_LIMIT = 5, SHORTEST_LINE = 16, LONGEST_LINE = 1024 };
enum { MOST_WAYS = 256, MOST_INNER_LINES = 1 << 14 };

struct cache_shape {
    unsigned level;
    size_t sets, ways;
    size_t line_bytes; /* a power of two; of a TLB, the page size */
    bool assumed;      /* the ways or the line size were not known */
};

struct geometry {
    struct cache_shape levels[LEVEL_LIMIT]; /* innermost first */
    size_t level_count;
    struct cache_shape tlb;
};

static inline size_t shape_lines(const struct cache_shape *shape) {
    return shape->sets * shape->ways;
}

static inline size_t shape_bytes(const struct cache_shape *shape) {
    return shape_lines(shape) * shape->line_bytes;
}

/* --- Caches given by hand: L1=48K/12,L2=2M/16,L3=30M/12. Each is SIZE[/WAYS[/LINE]]. */

/* Replaces all of the topology's caches. */
bool apply_cache_spec(struct topology *topology, const char *spec, struct failure *failure);

struct tlb {
    size_t entries, ways, page_bytes;
};

/* --- What to simulate, from what is known of the caches and what the user says of the TLB. */

/* `tlb_spec` is ENTRIES[/WAYS[/PAGE]], or NULL. */
bool choose_geometry(struct geometry *geometry, const struct topology *topology,
                     const char *tlb_spec, struct failure *failure);

/* As results hold it. */
const struct cache_model *describe_geometry(const struct geometry *geometry, struct arena *arena);

#endif
