#include "race/explain/cause.h"

#include "base/storage.h"
#include "cache/costs.h"
#include "race/judge/verdict.h"
#include "race/reason.h"

#include <assert.h>
#include <math.h>

/* Of a time that instructions alone seem to fill, this much may still be something else. */
#define LEAST_SHARE_OF_STALLS 0.1

static double known(double count) {
    return count > 0 ? count : 0;
}

double awaited_misses(const struct level_misses *level) {
    return known(level->scattered - known(level->software_prefetched));
}

struct entry_events {
    double instructions, mispredictions;
};

static struct memory_use memory_use_of(const struct cache_result *cache) {
    return (struct memory_use){cache->working_set_bytes, cache->written_share};
}

static void add_miss_costs(struct cost_estimate *estimate, const struct cost_table *table,
                           const struct cache_result *cache, struct entry_events events) {
    struct sorted_misses misses[LEVEL_LIMIT + 1] = {{0}};
    double worst[COST_COUNT] = {0};
    size_t levels = size_min(cache->levels.count, table->level_count);
    for (size_t i = 0; i < levels; i++) {
        const struct level_misses *level = &cache->levels.items[i];
        misses[i] = (struct sorted_misses){level->misses_per_frame, level->scattered,
                                           level->software_prefetched, level->chained};
    }
    for (size_t i = 0; i < levels; i++) {
        struct miss_cost of_level =
            cost_of_level(table, misses, i, events.instructions, events.mispredictions);
        const double ns[COST_COUNT] = {[COST_SCATTERED] = of_level.scattered,
                                       [COST_CHAINED] = of_level.chained,
                                       [COST_STREAMING] = of_level.streamed};
        for (enum cost cost = COST_SCATTERED; cost <= COST_STREAMING; cost++) {
            estimate->ns[cost] += ns[cost];
            estimate->worst_level[cost] = ns[cost] > worst[cost] ? i : estimate->worst_level[cost];
            worst[cost] = fmax(worst[cost], ns[cost]);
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
    struct cost_table table = make_cost_table(probe, duel->cache_model, memory_use_of(cache));
    struct cost_estimate estimate = {
        {[COST_INSTRUCTIONS] = known(events.instructions * table.instruction),
         [COST_MISPREDICTIONS] = known(events.mispredictions * table.misprediction),
         [COST_ATOMICS] = known(cache->atomics_per_frame * table.atomic)}};
    add_miss_costs(&estimate, &table, cache, events);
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

/* This is measured, and stands in for the instructions and misses that no trace has. */
static struct candidate from_libraries(const struct pair *pair) {
    double slower = known(pair->slower->cache->library_share * pair->slower->ns_per_frame);
    double faster = known(pair->faster->cache->library_share * pair->faster->ns_per_frame);
    return if_telling((struct cause){CAUSE_LIBRARY_CODE},
                      pair->slower->cache->library ? slower - faster : 0, slower, faster);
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
        from_libraries(&pair),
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
    struct level_speed speed = probed_speed(probe, model, index, memory_use_of(cache));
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
