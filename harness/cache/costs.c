#include "cache/costs.h"

#include <assert.h>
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
    assert(probe->points.count > 0);
    const struct modelled_cache *own =
        index < model->levels.count ? &model->levels.items[index] : NULL;
    double inner_bytes = index > 0 ? (double)model->levels.items[index - 1].bytes : 0;
    double size = size_to_probe(inner_bytes, own ? (double)own->bytes : INFINITY,
                                (double)cache->working_set_bytes);
    struct level_speed speed = speed_at(probe, size, cache->written_share);
    speed.name = own ? own->name : "memory";
    return speed;
}

#define MISSES_IN_FLIGHT 3.0
#define LINE_BYTES 64.0
#define NS_BETWEEN_CORES 50.0

double coherence_cost(double misses) {
    return misses > 0 ? misses * NS_BETWEEN_CORES : 0;
}

struct miss_cost miss_cost_of(const struct traffic *traffic) {
    struct miss_cost cost = {.coherence = coherence_cost(traffic->coherence_misses)};
    size_t levels = traffic->misses.count;
    for (size_t i = 0; i < levels; i++) {
        struct level_speed outer = typical_speed(i + 1, levels);
        double served = count_at(&traffic->misses, i) - count_at(&traffic->misses, i + 1);
        double scattered = count_at(&traffic->scattered, i) - count_at(&traffic->scattered, i + 1);
        cost.streamed += fmax(served - scattered, 0) * LINE_BYTES / outer.gb_per_s;
        /* Coherence misses are among those of the last private level. */
        scattered -= i + 2 == levels || levels == 1 ? fmax(traffic->coherence_misses, 0) : 0;
        cost.scattered += fmax(scattered, 0) * outer.latency_ns / MISSES_IN_FLIGHT;
    }
    return cost;
}

double total_miss_cost(const struct traffic *traffic) {
    struct miss_cost cost = miss_cost_of(traffic);
    return cost.streamed + cost.scattered + cost.coherence;
}

double share_of_cost(const struct traffic *traffic, const struct profile_result *profile) {
    return total_miss_cost(traffic) / total_miss_cost(&profile->traffic);
}

int most_costly_first(const void *left, const void *right) {
    const struct traffic *a = left, *b = right;
    double difference = total_miss_cost(b) - total_miss_cost(a);
    difference = difference != 0 ? difference : b->accesses - a->accesses;
    return (difference > 0) - (difference < 0);
}
