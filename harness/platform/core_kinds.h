/* Which cores can stand in for each other in a measurement.
 *
 * hwloc's own kinds do not tell. It splits equal cores by their top frequency, and joins the dies
 * of a Ryzen X3D, whose caches differ. */
#ifndef HARNESS_PLATFORM_CORE_KINDS_H
#define HARNESS_PLATFORM_CORE_KINDS_H

#include <stdbool.h>
#include <stddef.h>

enum { CACHE_LEVEL_LIMIT = 5, ANY_CPU = -1 };

struct hwloc_topology;

/* Cores with the same caches, and about the same speed. */
struct core_kind {
    char name[80]; /* empty if all cores are alike */
    struct hwloc_bitmap_s *cpus;
    int cpu;         /* the best one in the mask, or ANY_CPU if it has none */
    bool is_fastest; /* several kinds are, if they differ only in their caches */
};

/* The best for a game first. Free each kind's `cpus`, and the array. */
struct core_kind *find_core_kinds(struct hwloc_topology *hwloc, const struct hwloc_bitmap_s *mask,
                                  size_t *kind_count);

#endif
