#include "verdict.h"

#include <math.h>

static const double *times_of(const struct duel *duel, const struct entry *entry, size_t process) {
    return duel->by_wall_clock ? entry->samples[process].wall_ns : entry->samples[process].cpu_ns;
}

/* The geometric mean of each process's median. */
static double typical_ns(const struct duel *duel, const struct entry *entry) {
    double sum = 0;
    for (size_t process = 0; process < duel->processes; process++) {
        sum += log(median(times_of(duel, entry, process), entry->schedule.rounds));
    }
    return exp(sum / (double)duel->processes);
}

/* A process counts once, since all its rounds share one placement of pages. */
static struct interval time_ratio(const struct duel *duel, const struct entry *over,
                                  const struct entry *under) {
    size_t rounds = size_min(over->schedule.rounds, under->schedule.rounds);
    double by_process[MOST_PROCESSES];
    for (size_t process = 0; process < duel->processes; process++) {
        double by_round[ROUND_LIMIT];
        for (size_t round = 0; round < rounds; round++) {
            by_round[round] =
                log(times_of(duel, over, process)[round] / times_of(duel, under, process)[round]);
        }
        by_process[process] = median(by_round, rounds);
    }
    struct interval logs = mean_interval(by_process, duel->processes);
    return (struct interval){exp(logs.estimate), exp(logs.low), exp(logs.high)};
}

static size_t find_fastest(const struct duel *duel) {
    size_t fastest = NO_ENTRY;
    double least = INFINITY;
    for (size_t i = 0; i < duel->count; i++) {
        double ns =
            duel->entries[i].status == STATUS_OK ? typical_ns(duel, &duel->entries[i]) : INFINITY;
        if (ns < least) {
            least = ns;
            fastest = i;
        }
    }
    return fastest;
}

void judge_duel(struct duel *duel) {
    duel->best = find_fastest(duel);
    duel->winner = NO_ENTRY;
    if (duel->best == NO_ENTRY) {
        duel->baseline = NO_ENTRY;
        return;
    }
    for (size_t i = 0; duel->entries[duel->baseline].status != STATUS_OK; i++) {
        duel->baseline = i;
    }
    /* Wall time counts a neighbour's work too, and most of all for those that wait at barriers. */
    bool spoiled = duel->by_wall_clock && waiting_ratio(duel) > SHARED_CORE_RATIO;
    size_t contenders = 0;
    for (struct entry *entry = duel->entries; entry < duel->entries + duel->count; entry++) {
        if (entry->status == STATUS_OK) {
            entry->ns_per_frame = typical_ns(duel, entry);
            entry->speedup = time_ratio(duel, &duel->entries[duel->baseline], entry);
            entry->behind_best = time_ratio(duel, entry, &duel->entries[duel->best]);
            entry->contends = spoiled || entry->behind_best.low <= WINNING_RATIO;
            contenders += entry->contends;
        }
    }
    if (contenders == 1 && duel_count_with(duel, STATUS_OK) > 1) {
        duel->winner = duel->best;
    }
}

double widest_margin(const struct duel *duel) {
    size_t fastest = find_fastest(duel);
    double widest = 0;
    for (const struct entry *entry = duel->entries; entry < duel->entries + duel->count; entry++) {
        if (entry->status == STATUS_OK) {
            struct interval ratio = time_ratio(duel, entry, &duel->entries[fastest]);
            widest = fmax(widest, log(ratio.high / ratio.estimate));
        }
    }
    return widest;
}

static double waiting_in_samples(const struct duel *duel) {
    double wall = 0;
    double cpu = 0;
    for (const struct entry *entry = duel->entries; entry < duel->entries + duel->count; entry++) {
        for (size_t i = 0;
             entry->status == STATUS_OK && i < duel->processes * entry->schedule.rounds; i++) {
            const struct samples *samples = &entry->samples[i / entry->schedule.rounds];
            wall += samples->wall_ns[i % entry->schedule.rounds] * (double)entry->schedule.frames;
            cpu += samples->cpu_ns[i % entry->schedule.rounds] * (double)entry->schedule.frames;
        }
    }
    return cpu > 0 ? wall / cpu : 1;
}

double waiting_ratio(const struct duel *duel) {
    if (!duel->by_wall_clock) {
        return waiting_in_samples(duel);
    }
    /* With threads, waiting for the others is part of the work, so the samples cannot tell. */
    double ratios[MOST_PROCESSES];
    for (size_t process = 0; process < duel->processes; process++) {
        ratios[process] = duel->conditions[process].crew_waiting_ratio;
    }
    return median(ratios, duel->processes);
}
