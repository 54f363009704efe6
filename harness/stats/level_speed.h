/* How fast a cache level or memory serves one entry, by the probe. */
#ifndef HARNESS_STATS_LEVEL_SPEED_H
#define HARNESS_STATS_LEVEL_SPEED_H

#include "results/cache_results.h"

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

#endif
