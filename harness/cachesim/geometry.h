/* The shape of the caches that are simulated. */
#ifndef HARNESS_CACHESIM_GEOMETRY_H
#define HARNESS_CACHESIM_GEOMETRY_H

#include <stdbool.h>
#include <stddef.h>

enum { LEVEL_LIMIT = 5, SHORTEST_LINE = 16, LONGEST_LINE = 1024 };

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

#endif
