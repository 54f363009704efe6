/* The core that measurements run on, and its caches, from hwloc. */
#ifndef HARNESS_BASE_OS_TOPOLOGY_H
#define HARNESS_BASE_OS_TOPOLOGY_H

#include "base/failure.h"
#include "base/os/threads.h"
#include "base/text.h"

#include <stdbool.h>
#include <stddef.h>

/* --- Which cores can stand in for each other in a measurement.
 *
 * hwloc's own kinds do not tell. It splits equal cores by their top frequency, and joins the dies
 * of a Ryzen X3D, whose caches differ. */

enum { CACHE_LEVEL_LIMIT = 5, ANY_CPU = -1 };

struct hwloc_topology;

/* Cores with the same caches, and about the same speed. */
struct core_kind {
    char name[80]; /* empty if all cores are alike */
    struct hwloc_bitmap_s *cpus;
    int cpu;         /* the best one in the mask, or ANY_CPU if it has none */
    bool is_fastest; /* several kinds are, if they differ only in their caches */
};

enum { FULLY_ASSOCIATIVE = -1 };

/* A data or unified cache. What is unknown is 0. */
struct cache {
    unsigned level;
    size_t bytes;
    unsigned line_bytes;
    int ways;
    unsigned shared_by;     /* logical CPUs */
    size_t effective_bytes; /* what it was found to hold, if that is much less than `bytes` */
};

static inline size_t effective_bytes(struct cache cache) {
    return cache.effective_bytes ? cache.effective_bytes : cache.bytes;
}

struct topology {
    struct hwloc_topology *hwloc;
    struct hwloc_bitmap_s *mask; /* the CPUs that this process was given */
    bool is_this_machine;
    char cpu_name[128];
    unsigned cpu_count, core_count;
    unsigned usable_cpus;    /* in the mask */
    struct core_kind *kinds; /* the best for a game first */
    size_t kind_count;
    size_t memory_bytes;

    int cpu; /* the kernel's number for the chosen one */
    const struct core_kind *kind;
    unsigned threads_on_core;
    struct cache caches[CACHE_LEVEL_LIMIT]; /* innermost first */
    size_t cache_count;
};

/* Zero if the caches are unknown. */
static inline struct cache last_cache_of(const struct topology *topology) {
    return topology->cache_count ? topology->caches[topology->cache_count - 1] : (struct cache){0};
}

/* Loads this machine, or the one in an lstopo XML file, and chooses `cpu`. ANY_CPU picks one of the
 * first kind within the mask. */
bool topology_load(struct topology *topology, const char *xml_path, int cpu,
                   struct failure *failure);
void topology_free(struct topology *topology);

/* CPUs for up to `usable_cpus` threads: the chosen one, then other cores of its kind, nearest
 * first, then the other kinds in their order, and second hardware threads only when there is no
 * core left. */
void topology_place_threads(const struct topology *topology, size_t count,
                            struct thread_placement *placement);

/* Binds the calling thread. Always false for another machine's topology. */
bool topology_pin_to(const struct topology *topology, int cpu);
void topology_unpin(const struct topology *topology);

/* 0-7,16-23 */
struct word describe_cpus(const struct hwloc_bitmap_s *cpus);

const char *topology_library_version(void);

#endif
