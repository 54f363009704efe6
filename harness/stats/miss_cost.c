#include "stats/miss_cost.h"

#include "stats/level_speed.h"

#include <math.h>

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
