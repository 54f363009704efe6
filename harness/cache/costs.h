/* What misses cost in time: by the probe where there is one, and otherwise on a typical desktop
 * core. */
#ifndef HARNESS_CACHE_COSTS_H
#define HARNESS_CACHE_COSTS_H

#include "results/cache_results.h"
#include "results/profile_results.h"

/* --- How fast a cache level or memory serves one entry, by the probe. */

struct level_speed {
    const char *name;
    double latency_ns;
    double gb_per_s; /* at the entry's share of writes */
};

static inline bool has_points(const struct probe_result *probe) {
    return probe && probe->points.count > 0;
}

/* On a desktop core of the last ten years. Memory comes after the last level. */
struct level_speed typical_speed(size_t index, size_t level_count);

/* Of level `index` of the model, or of memory after the last. The probe must have points. */
struct level_speed probed_speed(const struct probe_result *probe, const struct cache_model *model,
                                size_t index, const struct cache_result *cache);

/* --- Roughly how long a profile's misses would take on a typical desktop core. It ranks rows and
 * findings, and is only ever shown as a share. */

/* In nanoseconds. */
struct miss_cost {
    double streamed, scattered, coherence;
};

struct miss_cost miss_cost_of(const struct traffic *traffic);
double total_miss_cost(const struct traffic *traffic);
double coherence_cost(double misses);

/* Of the cost of all the program's misses. */
double share_of_cost(const struct traffic *traffic, const struct profile_result *profile);

/* For qsort, with rows that start with their traffic. */
int most_costly_first(const void *left, const void *right);

#endif
