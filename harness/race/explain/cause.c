#include "race/explain/cause.h"

#include "base/storage.h"
#include "cache/costs.h"
#include "race/judge/verdict.h"
#include "race/reason.h"

#include <assert.h>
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

static double total_cost(const struct cost_estimate *estimate) {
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
    assert(slower->cache && faster->cache);
    struct event_counts counts = {slower->counters.per_frame[counter],
                                  faster->counters.per_frame[counter], true};
    if (isnan(counts.slower + counts.faster)) {
        counts = (struct event_counts){simulated_count(slower, counter),
                                       simulated_count(faster, counter), false};
    }
    return isnan(counts.slower + counts.faster) ? (struct event_counts){NAN, NAN} : counts;
}

/* The duel and both entries must have been analysed. The probe may be NULL. What was not counted
 * costs nothing. */
static struct cost_estimates estimate_costs(const struct probe_result *probe,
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

/* A figure that differs by less is no cause, whatever it is estimated to cost. */
#define TELLING_RATIO 1.2
/* The estimates are rough, so the causes need account for only this much of the measured gap. It is
 * more where instructions were not counted, since those might be the true cause. */
#define LEAST_SHARE_EXPLAINED 0.15
#define LEAST_SHARE_EXPLAINED_BY_MISSES_ALONE 0.5
#define LEAST_SHARE_OF_SECOND_CAUSE 0.5
#define MOST_ACCESSES_PER_NS 20
/* Of two estimates, for a duel without times. */
#define LEAST_PREDICTED_RATIO 1.5

struct candidate {
    struct cause cause;
    double ns; /* that it is estimated to cost the slower entry more */
};

struct pair {
    const struct entry_result *slower, *faster;
    struct cost_estimates costs;
};

static double extra_ns(const struct pair *pair, enum cost cost) {
    return pair->costs.slower.ns[cost] - pair->costs.faster.ns[cost];
}

static struct candidate if_telling(struct cause cause, double ns, double slower, double faster) {
    return (struct candidate){cause, slower > TELLING_RATIO * faster ? fmax(ns, 0) : 0};
}

static struct candidate from_events(const struct pair *pair, enum cause_kind kind, enum cost cost,
                                    enum counter counter) {
    struct event_counts counts = count_events(pair->slower, pair->faster, counter);
    return if_telling((struct cause){kind}, extra_ns(pair, cost), counts.slower, counts.faster);
}

static struct candidate from_scattered_misses(const struct pair *pair) {
    double ns = extra_ns(pair, COST_SCATTERED) + extra_ns(pair, COST_CHAINED);
    bool by_chains = extra_ns(pair, COST_CHAINED) > ns / 2;
    size_t level = pair->costs.slower.worst_level[by_chains ? COST_CHAINED : COST_SCATTERED];
    const struct level_misses *slower = &pair->slower->cache->levels.items[level];
    const struct level_misses *faster = &pair->faster->cache->levels.items[level];
    if (by_chains) {
        return if_telling((struct cause){CAUSE_CHAINED_MISSES, level}, ns, slower->chained,
                          faster->chained);
    }
    double saved = awaited_misses(slower) - awaited_misses(faster);
    bool by_prefetching = faster->software_prefetched - slower->software_prefetched > saved / 2;
    return if_telling(
        (struct cause){by_prefetching ? CAUSE_NO_PREFETCHING : CAUSE_SCATTERED_MISSES, level}, ns,
        awaited_misses(slower), awaited_misses(faster));
}

static struct candidate from_bytes(const struct pair *pair) {
    size_t level = pair->costs.slower.worst_level[COST_STREAMING];
    const struct cache_result *slower = pair->slower->cache;
    const struct cache_result *faster = pair->faster->cache;
    /* Whether waste makes up most of the factor by which it fetches more. */
    double fetched = slower->fetched_bytes_per_frame / faster->fetched_bytes_per_frame;
    bool by_waste = fetched > TELLING_RATIO &&
                    faster->line_utilization / slower->line_utilization > sqrt(fetched);
    return if_telling((struct cause){by_waste ? CAUSE_UNUSED_BYTES : CAUSE_MORE_BYTES, level},
                      extra_ns(pair, COST_STREAMING), slower->levels.items[level].misses_per_frame,
                      faster->levels.items[level].misses_per_frame);
}

static int costliest_first(const void *left, const void *right) {
    const struct candidate *a = left;
    const struct candidate *b = right;
    return (a->ns < b->ns) - (a->ns > b->ns);
}

static bool can_be_compared(const struct duel_result *duel, const struct entry_result *a,
                            const struct entry_result *b) {
    return duel->cache_model && entry_was_analyzed(a) && entry_was_analyzed(b) &&
           a->cache->levels.count > 0 && a->cache->levels.count == b->cache->levels.count;
}

bool is_behind(const struct probe_result *probe, const struct duel_result *duel,
               const struct entry_result *slower, const struct entry_result *faster) {
    if (duel->clock != NOT_TIMED) {
        return is_shown_behind(duel, slower, faster);
    }
    if (!can_be_compared(duel, slower, faster)) {
        return false;
    }
    struct cost_estimates costs = estimate_costs(probe, duel, slower, faster);
    return !isnan(count_events(slower, faster, COUNTER_INSTRUCTIONS).slower) &&
           total_cost(&costs.slower) > LEAST_PREDICTED_RATIO * total_cost(&costs.faster);
}

/* For an entry whose frame is too long to simulate. Its accesses must account for half of its
 * factor, in logarithms, and be few enough for a frame of its time to make. */
static bool does_far_more_work(const struct entry_result *slower,
                               const struct entry_result *faster) {
    double accesses = (double)slower->least_accesses_per_frame;
    return entry_was_analyzed(faster) && accesses < MOST_ACCESSES_PER_NS * slower->ns_per_frame &&
           accesses / faster->cache->accesses_per_frame >
               fmax(WIDE_RATIO, sqrt(slower->ns_per_frame / faster->ns_per_frame));
}

struct explanation explain_gap(const struct probe_result *probe, const struct duel_result *duel,
                               const struct entry_result *slower,
                               const struct entry_result *faster) {
    struct explanation explanation = {slower, faster, .doubt = DOUBT_NOT_ANALYZED};
    if (!can_be_compared(duel, slower, faster)) {
        return does_far_more_work(slower, faster)
                   ? (struct explanation){slower, faster, {CAUSE_MORE_WORK}}
                   : explanation;
    }
    struct pair pair = {slower, faster, estimate_costs(probe, duel, slower, faster)};
    struct candidate candidates[] = {
        from_events(&pair, CAUSE_INSTRUCTIONS, COST_INSTRUCTIONS, COUNTER_INSTRUCTIONS),
        from_events(&pair, CAUSE_MISPREDICTIONS, COST_MISPREDICTIONS, COUNTER_BRANCH_MISSES),
        if_telling((struct cause){CAUSE_ATOMICS}, extra_ns(&pair, COST_ATOMICS),
                   slower->cache->atomics_per_frame, faster->cache->atomics_per_frame),
        from_scattered_misses(&pair),
        from_bytes(&pair),
    };
    qsort(candidates, sizeof candidates / sizeof *candidates, sizeof *candidates, costliest_first);
    bool counted = !isnan(count_events(slower, faster, COUNTER_INSTRUCTIONS).slower);
    double gap_ns = duel->clock == NOT_TIMED
                        ? total_cost(&pair.costs.slower) - total_cost(&pair.costs.faster)
                        : slower->ns_per_frame - faster->ns_per_frame;
    bool has_second = candidates[1].ns > LEAST_SHARE_OF_SECOND_CAUSE * candidates[0].ns;
    double explained_ns = candidates[0].ns + (has_second ? candidates[1].ns : 0);
    if (explained_ns <=
        gap_ns * (counted ? LEAST_SHARE_EXPLAINED : LEAST_SHARE_EXPLAINED_BY_MISSES_ALONE)) {
        explanation.doubt = counted ? DOUBT_UNEXPLAINED : DOUBT_NOT_COUNTED;
        return explanation;
    }
    return (struct explanation){slower, faster, candidates[0].cause,
                                has_second ? candidates[1].cause : (struct cause){CAUSE_UNKNOWN}};
}

void derive_causes(const struct probe_result *probe, struct duel_result *duel,
                   struct arena *arena) {
    FOR_EACH(slower, duel->entries) {
        LIST_RESET(slower->causes);
        FOR_EACH(faster, duel->entries) {
            if (duel->cache_model && is_shown_behind(duel, slower, faster)) {
                *LIST_APPEND(arena, slower->causes) = (struct cause_against){
                    faster->label, explain_gap(probe, duel, slower, faster).main.kind};
            }
        }
    }
}

/* One level, as the source of some of a frame's bytes. */
struct supply {
    const char *name;
    double bytes;
    double probed_gb_per_s;
};

/* Level `index` of the model, or memory after the last. */
static struct supply supply_from(const struct cache_model *model, size_t index,
                                 const struct cache_result *cache,
                                 const struct probe_result *probe) {
    struct level_speed speed = probed_speed(probe, model, index, cache);
    double bytes = index > 0 ? cache->levels.items[index - 1].misses_per_frame *
                                   (double)model->levels.items[index - 1].line_bytes
                             : cache->fetched_bytes_per_frame * cache->line_utilization;
    return (struct supply){speed.name, bytes, speed.gb_per_s};
}

static void add_limit(struct results *results, const struct cache_model *model,
                      struct entry_result *entry) {
    struct supply tightest = {0};
    double least_ns = 0;
    for (size_t i = 0; i <= model->levels.count && i <= entry->cache->levels.count; i++) {
        struct supply supply = supply_from(model, i, entry->cache, results->probe);
        if (supply.bytes / supply.probed_gb_per_s > least_ns) {
            least_ns = supply.bytes / supply.probed_gb_per_s;
            tightest = supply;
        }
    }
    if (least_ns > entry->ns_per_frame) {
        entry->limit = NULL;
        entry->unmeasured.limit = reason_plain_message(REASON_FASTER_THAN_PROBED);
    } else if (least_ns > 0) {
        struct bandwidth_limit limit = {tightest.name, round_figure(tightest.bytes),
                                        round_figure(tightest.bytes / entry->ns_per_frame),
                                        round_figure(tightest.probed_gb_per_s),
                                        round_figure(least_ns / entry->ns_per_frame)};
        entry->limit = arena_copy(&results->arena, &limit, sizeof limit);
        entry->unmeasured.limit = NULL;
    }
}

void add_limits_to_duel(struct results *results, struct duel_result *duel) {
    if (!has_points(results->probe) || !duel->cache_model) {
        return;
    }
    FOR_EACH(entry, duel->entries) {
        if (has_sound_time(duel, entry) && entry_was_analyzed(entry)) {
            add_limit(results, duel->cache_model, entry);
        }
    }
}

void add_limits(struct results *results) {
    FOR_EACH(duel, results->duels) {
        add_limits_to_duel(results, duel);
    }
}
