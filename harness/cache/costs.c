#include "cache/costs.h"

#include "base/storage.h"

#include <assert.h>
#include <math.h>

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
                                size_t index, struct memory_use use) {
    assert(probe->points.count > 0);
    const struct modelled_cache *own =
        index < model->levels.count ? &model->levels.items[index] : NULL;
    double inner_bytes = index > 0 ? (double)model->levels.items[index - 1].bytes : 0;
    double size = size_to_probe(inner_bytes, own ? (double)own->bytes : INFINITY,
                                (double)use.working_set_bytes);
    struct level_speed speed = speed_at(probe, size, use.written_share);
    speed.name = own ? own->name : "memory";
    return speed;
}

/* --- The table. */

#define INSTRUCTIONS_PER_CYCLE 3.0
#define MISPREDICTION_CYCLES 18.0
#define ATOMIC_CYCLES 15.0
#define L1_CYCLES 4.5
#define NS_BETWEEN_CORES 50.0
#define LOOK_AHEAD_INSTRUCTIONS 300.0
#define USUAL_MISSES_IN_FLIGHT 3.0
#define MOST_MISSES_IN_FLIGHT 8.0
#define INSTRUCTIONS_FOR_EACH_ACCESS 3.0
#define MOST_ERROR_OF_COSTS 2.0
#define NS_FOR_EACH_ACCESS 0.4 /* with the arithmetic around it */

static struct level_speed speed_of(const struct probe_result *probe,
                                   const struct cache_model *model, size_t index,
                                   struct memory_use use) {
    static const struct level_speed typical[] = {
        {"L1", 1.2, 150}, {"L2", 4, 80}, {"L3", 14, 50}, {"memory", 100, 20}};
    bool is_memory = index >= model->levels.count;
    if (!has_points(probe)) {
        return typical[is_memory ? 3 : size_min(index, 2)];
    }
    struct level_speed speed = probed_speed(probe, model, index, use);
    if (is_memory) { /* the probe's one plain stream keeps more of the last cache than others do */
        speed.gb_per_s = probe->points.items[probe->points.count - 1].read_write_gb_per_s;
    }
    return speed;
}

struct cost_table make_cost_table(const struct probe_result *probe, const struct cache_model *model,
                                  struct memory_use use) {
    double cycle = (has_points(probe) ? probe->points.items->latency_ns
                                      : speed_of(NULL, model, 0, use).latency_ns) /
                   L1_CYCLES;
    struct cost_table table = {cycle / INSTRUCTIONS_PER_CYCLE, cycle * MISPREDICTION_CYCLES,
                               cycle * ATOMIC_CYCLES, NS_BETWEEN_CORES,
                               size_min(model->levels.count, LEVEL_LIMIT)};
    for (size_t i = 0; i < table.level_count; i++) {
        struct level_speed outer = speed_of(probe, model, i + 1, use);
        table.latency[i] = outer.latency_ns;
        table.transfer[i] = (double)model->levels.items[i].line_bytes / outer.gb_per_s;
    }
    /* A walk reads an entry of 8 bytes, and in a virtual machine two, from tables that compete with
     * the data for the caches. */
    size_t middle = table.level_count > 2;
    bool has_large_tables =
        table.level_count > 0 && 16 * use.pages > model->levels.items[middle].bytes;
    table.page_walk = (has_large_tables ? 4 : 2) * table.latency[middle];
    return table;
}

/* NAN counts as 0. */
static double known(double count) {
    return count > 0 ? count : 0;
}

static double overlapping(struct sorted_misses misses) {
    return known(known(misses.scattered - known(misses.prefetched)) - known(misses.chained));
}

static double streamed(struct sorted_misses misses) {
    return known(misses.all - known(misses.scattered - known(misses.prefetched)));
}

/* Misses overlap if several fall within the instructions that the processor looks ahead, which end
 * at a mispredicted branch. */
static double misses_in_flight(double misses, double instructions, double mispredictions) {
    double ahead = fmin(LOOK_AHEAD_INSTRUCTIONS, instructions / mispredictions);
    return instructions > 0 ? fmax(1, fmin(MOST_MISSES_IN_FLIGHT, ahead * misses / instructions))
                            : USUAL_MISSES_IN_FLIGHT;
}

struct miss_cost cost_of_level(const struct cost_table *table, const struct sorted_misses *misses,
                               size_t level, double instructions, double mispredictions) {
    struct sorted_misses own = misses[level], outer = misses[level + 1];
    return (struct miss_cost){
        known(known(streamed(own) - streamed(outer)) * table->transfer[level]),
        known(known(overlapping(own) - overlapping(outer)) * table->latency[level] /
              misses_in_flight(overlapping(own), instructions, mispredictions)),
        known(known(known(own.chained) - known(outer.chained)) * table->latency[level])};
}

double cost_of_one_miss(const struct cost_table *table, enum miss_pattern pattern, size_t level,
                        bool missed_tlb, uint32_t distance) {
    double in_flight =
        pattern == CHAINED ? 1
        : pattern != UNFORESEEN
            ? MOST_MISSES_IN_FLIGHT
            : fmax(1, fmin(MOST_MISSES_IN_FLIGHT,
                           LOOK_AHEAD_INSTRUCTIONS / (INSTRUCTIONS_FOR_EACH_ACCESS * distance)));
    /* If the line is in the second level, so are the page tables, and their walk is hidden. */
    missed_tlb &= level > 0;
    double wait =
        (pattern == STREAMED ? 0 : table->latency[level]) + (missed_tlb ? table->page_walk : 0);
    return fmax(table->transfer[level], wait / in_flight);
}

/* --- Profiles. */

void price_traffic(struct traffic *traffic, const struct cost_table *table) {
    struct sorted_misses misses[LEVEL_LIMIT + 1] = {{0}};
    double coherence = known(traffic->coherence_misses);
    for (size_t i = 0; i < table->level_count; i++) {
        /* A line that comes from another core has missed all the private levels. */
        double taken = i + 1 < table->level_count || i == 0 ? coherence : 0;
        misses[i] = (struct sorted_misses){
            count_at(&traffic->misses, i) - taken, count_at(&traffic->scattered, i) - taken,
            count_at(&traffic->prefetched, i), count_at(&traffic->chained, i)};
    }
    traffic->cost = (struct miss_cost){.coherence = coherence * table->between_cores};
    for (size_t i = 0; i < table->level_count; i++) {
        struct miss_cost cost = cost_of_level(table, misses, i, NAN, NAN);
        traffic->cost.streamed += cost.streamed;
        traffic->cost.scattered += cost.scattered;
        traffic->cost.chained += cost.chained;
    }
}

double estimated_time(const struct traffic *traffic) {
    return total_miss_cost(traffic) + NS_FOR_EACH_ACCESS * traffic->accesses;
}

#define NOTABLE_WAITING (1.0 / 3)
#define NOTABLE_COST_SHARE 0.5 /* of an estimated time, which knows of no work but accesses */

bool has_costly_misses(const struct profile_result *profile) {
    double waiting = profile->time.memory_share;
    double cost_share = total_miss_cost(&profile->traffic) / estimated_time(&profile->traffic);
    return isnan(waiting) ? cost_share > NOTABLE_COST_SHARE : waiting > NOTABLE_WAITING;
}

/* A scattered miss may be served one level further out, and even a streamed one can take as long as
 * a hit in the second level. */
static double most_miss_cost(const struct traffic *traffic, const struct cost_table *table) {
    double streamed_misses = known(count_at(&traffic->misses, 0) - unforeseen_misses(traffic));
    double cost = fmax(2 * traffic->cost.streamed, streamed_misses * *table->latency) +
                  known(traffic->tlb_misses) * table->page_walk * MOST_ERROR_OF_COSTS +
                  MOST_TRANSFERS_IN_A_TURN * traffic->cost.coherence;
    for (size_t i = 0; i < table->level_count; i++) {
        cost += known(count_at(&traffic->scattered, i) - count_at(&traffic->scattered, i + 1)) *
                table->latency[size_min(i + 1, table->level_count - 1)] *
                (i > 0 ? MOST_ERROR_OF_COSTS : 1);
    }
    return cost;
}

/* No function waits for longer than it was measured to run, or than the time between samples. */
double most_waiting_in(const struct code_row *function, const struct profile_result *profile,
                       const struct cost_table *table) {
    double all = most_miss_cost(&profile->traffic, table),
           measured = profile->time.traced_seconds * 1e9;
    double time = measured > 0 ? measured : all + NS_FOR_EACH_ACCESS * profile->traffic.accesses;
    double share = most_miss_cost(&function->traffic, table);
    if (isnan(function->time_share)) {
        return share / fmax(time, all);
    }
    double sampled_time = time - known(profile->time.extra_seconds) * 1e9;
    return fmin(share,
                sampled_time * fmax(function->time_share, 1 / (double)profile->time.samples)) /
           time;
}

static void price_rows(struct profile_result *profile, const struct cost_table table) {
    code_row_list tables[] = {profile->functions, profile->symbols, profile->lines, profile->zones};
    price_traffic(&profile->traffic, &table);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        FOR_EACH(row, tables[i]) {
            price_traffic(&row->traffic, &table);
        }
    }
    FOR_EACH(row, profile->calls) {
        price_traffic(&row->traffic, &table);
    }
    FOR_EACH(row, profile->allocations) {
        price_traffic(&row->traffic, &table);
    }
    FOR_EACH(row, profile->types) {
        price_traffic(&row->traffic, &table);
        FOR_EACH(use, row->uses) {
            price_traffic(&use->traffic, &table);
        }
    }
    FOR_EACH(row, profile->sharing) {
        row->cost = known(row->misses) * table.between_cores;
    }
}

void price_profile(struct profile_result *profile, const struct probe_result *probe) {
    if (!profile->cache_model) {
        return;
    }
    struct cost_table table = make_cost_table(
        probe, profile->cache_model, (struct memory_use){profile->traffic.working_set_bytes});
    price_rows(profile, table);
    if (profile->worst_frame) {
        price_rows(profile->worst_frame, table);
    }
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
