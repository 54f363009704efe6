/* What misses and instructions cost in time: by the probe where there is one, and otherwise on a
 * desktop core of the last ten years. The estimates are good to about a factor of two. */
#ifndef HARNESS_CACHE_COSTS_H
#define HARNESS_CACHE_COSTS_H

#include "cache/geometry.h"
#include "cache/prefetcher.h"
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

struct memory_use {
    size_t working_set_bytes;
    double written_share; /* of the lines that are fetched */
    size_t pages;         /* of the whole run, or 0 */
};

/* Of level `index` of the model, or of memory after the last. The probe must have points. */
struct level_speed probed_speed(const struct probe_result *probe, const struct cache_model *model,
                                size_t index, struct memory_use use);

/* --- The table of costs, in nanoseconds. */

struct cost_table {
    double instruction, misprediction, atomic;
    double between_cores; /* for a line that another core has written to */
    size_t level_count;
    double page_walk; /* for a miss in the TLB */
    /* Of a miss in each level that the next serves: if it is waited for, and if it is streamed. */
    double latency[LEVEL_LIMIT], transfer[LEVEL_LIMIT];
};

/* The probe may be NULL. */
struct cost_table make_cost_table(const struct probe_result *probe, const struct cache_model *model,
                                  struct memory_use use);

/* Of one level. */
struct sorted_misses {
    double all, scattered;
    double prefetched, chained; /* parts of the scattered */
};

/* Of the misses in a level that the next one serves. `misses` has one more level, of zeros. If
 * `instructions` is known, it and `mispredictions` tell how many misses overlap. */
struct miss_cost cost_of_level(const struct cost_table *table, const struct sorted_misses *misses,
                               size_t level, double instructions, double mispredictions);

/* Of a miss in that level that the next one serves. `distance` is in accesses, from the last miss
 * there that was unforeseen. */
double cost_of_one_miss(const struct cost_table *table, enum miss_pattern pattern, size_t level,
                        bool missed_tlb, uint32_t distance);

/* --- A profile's costs, which rank its rows and findings, and are only ever shown as shares. */

/* Sets the costs of the program and of all its rows, which are not saved. */
void price_profile(struct profile_result *profile, const struct probe_result *probe);
/* For a row that is not yet part of a profile. */
void price_traffic(struct traffic *traffic, const struct cost_table *table);

static inline double total_miss_cost(const struct traffic *traffic) {
    const struct miss_cost *cost = &traffic->cost;
    return cost->streamed + cost->scattered + cost->chained + cost->coherence;
}

/* Of the cost of all the program's misses. */
double share_of_cost(const struct traffic *traffic, const struct profile_result *profile);

/* For qsort, with rows that start with their traffic. */
int most_costly_first(const void *left, const void *right);

/* Of the code with its misses, in nanoseconds, for where no time was measured. */
double estimated_time(const struct traffic *traffic);
bool has_costly_misses(const struct profile_result *profile);

/* Threads are simulated in turns, and real cores can take a line from each other at each access. */
#define MOST_TRANSFERS_IN_A_TURN 32.0

/* The largest share of the profile's time that a function may wait for memory, if none of its
 * misses overlap. Without measured times, it is a share of an estimated time. */
double most_waiting_in(const struct code_row *function, const struct profile_result *profile,
                       const struct cost_table *table);

#endif
