#include "stats/level_speed.h"

#include <math.h>

struct level_speed typical_speed(size_t index, size_t level_count) {
    static const struct level_speed typical[] = {
        {"L1", 1.2, 150}, {"L2", 4, 80}, {"L3", 14, 50}, {"memory", 100, 20}};
    return typical[index >= level_count ? 3 : index < 2 ? index : 2];
}

static double between(double low, double high, double along) {
    return low * pow(high / low, along);
}

/* Between the two nearest points; beyond the ends, that of the end. */
static struct level_speed speed_at(const struct probe_result *probe, double bytes,
                                   double written_share) {
    size_t above = 0;
    while (above + 1 < probe->points.count && (double)probe->points.items[above].bytes < bytes) {
        above++;
    }
    const struct probe_point *high = &probe->points.items[above];
    const struct probe_point *low = high - (above > 0);
    double span = log((double)high->bytes / (double)low->bytes);
    double along = span > 0 ? fmin(1, log(bytes / (double)low->bytes) / span) : 0;
    double ns_per_byte =
        (1 - written_share) / between(low->read_gb_per_s, high->read_gb_per_s, along) +
        written_share / between(low->read_write_gb_per_s, high->read_write_gb_per_s, along);
    return (struct level_speed){NULL, between(low->latency_ns, high->latency_ns, along),
                                1 / ns_per_byte};
}

/* A level slows down as it fills, so the one that holds the working set is taken at that size. Any
 * other is taken well clear of both its ends. */
static double size_to_probe(double inner_bytes, double own_bytes, double working_set) {
    if (working_set > inner_bytes && working_set <= own_bytes) {
        return working_set;
    }
    return inner_bytes > 0 ? fmin(4 * inner_bytes, sqrt(inner_bytes * own_bytes)) : own_bytes / 2;
}

struct level_speed probed_speed(const struct probe_result *probe, const struct cache_model *model,
                                size_t index, const struct cache_result *cache) {
    const struct modelled_cache *own =
        index < model->levels.count ? &model->levels.items[index] : NULL;
    double inner_bytes = index > 0 ? (double)model->levels.items[index - 1].bytes : 0;
    double size = size_to_probe(inner_bytes, own ? (double)own->bytes : INFINITY,
                                (double)cache->working_set_bytes);
    struct level_speed speed = speed_at(probe, size, cache->written_share);
    speed.name = own ? own->name : "memory";
    return speed;
}
