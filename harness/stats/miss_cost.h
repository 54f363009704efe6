/* Roughly how long a profile's misses would take on a typical desktop core. It ranks rows and
 * findings, and is only ever shown as a share. */
#ifndef HARNESS_STATS_MISS_COST_H
#define HARNESS_STATS_MISS_COST_H

#include "results/profile_results.h"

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
