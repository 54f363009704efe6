#include "race/judge/gap.h"

#include "base/storage.h"

#include <math.h>
#include <stdlib.h>

/* Looking again and again would turn a 95% interval into false winners, so a gap must also hold at
 * this confidence. A few processes can all meet the machine in one state, so it must then exceed an
 * allowance, which is this logarithm over their number. tests/stopping_simulation.c tries both. */
#define STRICT_CONFIDENCE 0.9995
#define ALLOWANCE_FOR_DRIFT 0.7

/* Round by round. Where one has fewer rounds, they are used again, so that all of the other's
 * count. */
static double median_log_ratio(const number_list *over, const number_list *under) {
    size_t rounds = size_max(over->count, under->count);
    double *logs = must_allocate(rounds, sizeof *logs);
    for (size_t round = 0; round < rounds; round++) {
        logs[round] = log(over->items[round % over->count] / under->items[round % under->count]);
    }
    double middle = median(logs, rounds);
    free(logs);
    return middle;
}

struct gap gap_between(const struct duel_result *duel, const struct entry_result *over,
                       const struct entry_result *under) {
    struct gap gap = {.count = 0, .drift = duel->drift};
    size_t shared = size_min(size_min(over->samples.count, under->samples.count), MOST_PROCESSES);
    for (size_t i = 0; i < shared; i++) {
        const number_list *over_times = judged_times(duel, &over->samples.items[i]);
        const number_list *under_times = judged_times(duel, &under->samples.items[i]);
        if (over_times->count > 0 && under_times->count > 0) { /* unless a file is damaged */
            gap.logs[gap.count++] = median_log_ratio(over_times, under_times);
        }
    }
    return gap;
}

struct ratio ratio_of(const struct gap *gap) {
    struct interval logs = mean_interval(gap->logs, gap->count, 0.95);
    /* Entries that are close do much the same, and drift together. */
    double exposed = fmin(fmax(fabs(logs.estimate) - log(NOTABLE_RATIO), 0), 1);
    double margin = hypot(logs.high - logs.estimate, exposed * fmax(gap->drift, 0));
    return (struct ratio){round_figure(exp(logs.estimate)),
                          round_figure(exp(logs.estimate - margin)),
                          round_figure(exp(logs.estimate + margin))};
}

bool is_shown_slower(const struct gap *gap) {
    if (gap->count < FEWEST_PROCESSES || mean_of(gap->logs, gap->count) <= log(WINNING_RATIO) ||
        ratio_of(gap).low <= WINNING_RATIO) {
        return false;
    }
    bool always_wide = true;
    for (size_t i = 0; i < gap->count; i++) {
        always_wide &= gap->logs[i] > log(WIDE_RATIO);
    }
    return always_wide || mean_interval(gap->logs, gap->count, STRICT_CONFIDENCE).low >
                              ALLOWANCE_FOR_DRIFT / (double)gap->count;
}

bool is_within_a_tie(struct ratio ratio) {
    return ratio.high <= WINNING_RATIO && ratio.low >= 1 / WINNING_RATIO;
}

static bool is_finalist(const struct duel_result *duel, const struct entry_result *entry) {
    return entry_is_ok(entry) && entry->samples.count == duel->processes;
}

/* Gaps are measured pair by pair, so the fastest is the one whose worst gap is least. */
const struct entry_result *find_fastest(const struct duel_result *duel) {
    const struct entry_result *fastest = NULL;
    double least = INFINITY;
    FOR_EACH(entry, duel->entries) {
        double worst = is_finalist(duel, entry) ? -INFINITY : INFINITY;
        FOR_EACH(rival, duel->entries) {
            if (worst < least && rival != entry && is_finalist(duel, rival)) {
                struct gap gap = gap_between(duel, entry, rival);
                worst = fmax(worst, mean_of(gap.logs, gap.count));
            }
        }
        if (worst < least) {
            least = worst;
            fastest = entry;
        }
    }
    return fastest;
}
