#include "stats/cost_estimate.h"

#include "common/storage.h"
#include "stats/level_speed.h"

#include <math.h>

/* A desktop core of the last ten years, to within a factor of two. */
#define INSTRUCTIONS_PER_CYCLE 3.0
#define MISPREDICTION_CYCLES 18.0
#define ATOMIC_CYCLES 15.0
#define L1_CYCLES 4.5
#define LOOK_AHEAD_INSTRUCTIONS 300.0
#define MOST_MISSES_IN_FLIGHT 8.0

/* Of a time that instructions alone seem to fill, this much may still be something else. */
#define LEAST_SHARE_OF_STALLS 0.1

static struct level_speed speed_of(const struct probe_result *probe,
                                   const struct cache_model *model, size_t index,
                                   const struct cache_result *cache) {
    bool is_memory = index >= model->levels.count;
    if (!has_points(probe)) {
        return typical_speed(index, model->levels.count);
    }
    struct level_speed speed = probed_speed(probe, model, index, cache);
    if (is_memory) { /* the probe's one plain stream keeps more of the last cache than others do */
        speed.gb_per_s = probe->points.items[probe->points.count - 1].read_write_gb_per_s;
    }
    return speed;
}

static double known(double count) {
    return count > 0 ? count : 0;
}

double awaited_misses(const struct level_misses *level) {
    return known(level->scattered - known(level->software_prefetched));
}

static double misses_of_kind(const struct cache_result *cache, size_t index, enum cost cost) {
    if (index >= cache->levels.count) {
        return 0;
    }
    const struct level_misses *level = &cache->levels.items[index];
    if (cost == COST_STREAMING) {
        return known(level->misses_per_frame - awaited_misses(level));
    }
    return cost == COST_CHAINED ? known(level->chained)
                                : known(awaited_misses(level) - known(level->chained));
}

/* Misses overlap if several fall within the instructions that the processor looks ahead, which end
 * at a mispredicted branch. */
static double misses_in_flight(double misses, double instructions, double mispredictions) {
    double ahead = fmin(LOOK_AHEAD_INSTRUCTIONS, instructions / mispredictions);
    return fmax(1, fmin(MOST_MISSES_IN_FLIGHT, ahead * misses / instructions));
}

struct entry_events {
    double instructions, mispredictions;
};

static void add_miss_cost(struct cost_estimate *estimate, enum cost cost,
                          const struct probe_result *probe, const struct cache_model *model,
                          const struct cache_result *cache, struct entry_events events) {
    double worst_ns = 0;
    for (size_t i = 0; i < size_min(cache->levels.count, model->levels.count); i++) {
        struct level_speed outer = speed_of(probe, model, i + 1, cache);
        double misses = misses_of_kind(cache, i, cost);
        double ns = known(misses - misses_of_kind(cache, i + 1, cost));
        ns *= cost == COST_STREAMING ? (double)model->levels.items[i].line_bytes / outer.gb_per_s
                                     : outer.latency_ns;
        if (cost == COST_SCATTERED) {
            ns /= misses_in_flight(misses, events.instructions, events.mispredictions);
        }
        estimate->ns[cost] += known(ns);
        if (ns > worst_ns) {
            worst_ns = ns;
            estimate->worst_level[cost] = i;
        }
    }
}

double total_cost(const struct cost_estimate *estimate) {
    double total = 0;
    for (size_t i = 0; i < COST_COUNT; i++) {
        total += estimate->ns[i];
    }
    return total;
}

/* Instructions are certain, while real predictors and prefetchers can hide much of the rest. So the
 * rest shrinks until the whole fits the measured time. */
static void fit_to_time(struct cost_estimate *estimate, double ns_per_frame) {
    double *instructions = &estimate->ns[COST_INSTRUCTIONS];
    double stalls = total_cost(estimate) - *instructions;
    double room = fmax(ns_per_frame - *instructions, LEAST_SHARE_OF_STALLS * ns_per_frame);
    for (size_t i = 0; stalls > room && i < COST_COUNT; i++) {
        estimate->ns[i] *= i == COST_INSTRUCTIONS ? 1 : room / stalls;
    }
    *instructions = fmin(*instructions, ns_per_frame);
}

static struct cost_estimate estimate_cost(const struct probe_result *probe,
                                          const struct duel_result *duel,
                                          const struct entry_result *entry,
                                          struct entry_events events) {
    const struct cache_result *cache = entry->cache;
    double cycle_ns = (has_points(probe) ? probe->points.items->latency_ns
                                         : speed_of(NULL, duel->cache_model, 0, cache).latency_ns) /
                      L1_CYCLES;
    struct cost_estimate estimate = {
        {[COST_INSTRUCTIONS] = known(events.instructions / INSTRUCTIONS_PER_CYCLE * cycle_ns),
         [COST_MISPREDICTIONS] = known(events.mispredictions * MISPREDICTION_CYCLES * cycle_ns),
         [COST_ATOMICS] = known(cache->atomics_per_frame * ATOMIC_CYCLES * cycle_ns)}};
    for (enum cost cost = COST_SCATTERED; cost <= COST_STREAMING; cost++) {
        add_miss_cost(&estimate, cost, probe, duel->cache_model, cache, events);
    }
    if (has_sound_time(duel, entry)) {
        fit_to_time(&estimate, entry->ns_per_frame);
    }
    return estimate;
}

static double simulated_count(const struct entry_result *entry, enum counter counter) {
    return counter == COUNTER_INSTRUCTIONS ? entry->cache->instructions_per_frame
                                           : entry->cache->mispredictions_per_frame;
}

struct event_counts count_events(const struct entry_result *slower,
                                 const struct entry_result *faster, enum counter counter) {
    struct event_counts counts = {slower->counters.per_frame[counter],
                                  faster->counters.per_frame[counter], true};
    if (isnan(counts.slower + counts.faster)) {
        counts = (struct event_counts){simulated_count(slower, counter),
                                       simulated_count(faster, counter), false};
    }
    return isnan(counts.slower + counts.faster) ? (struct event_counts){NAN, NAN} : counts;
}

struct cost_estimates estimate_costs(const struct probe_result *probe,
                                     const struct duel_result *duel,
                                     const struct entry_result *slower,
                                     const struct entry_result *faster) {
    struct event_counts instructions = count_events(slower, faster, COUNTER_INSTRUCTIONS);
    struct event_counts mispredictions = count_events(slower, faster, COUNTER_BRANCH_MISSES);
    return (struct cost_estimates){
        estimate_cost(probe, duel, slower,
                      (struct entry_events){instructions.slower, mispredictions.slower}),
        estimate_cost(probe, duel, faster,
                      (struct entry_events){instructions.faster, mispredictions.faster})};
}
