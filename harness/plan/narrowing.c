#include "plan/narrowing.h"

#include "plan/bisection.h"

#include <math.h>

#define NARROW_ENOUGH 1.05
#define NARROW_ENOUGH_BESIDE_NOISE 2.0

/* For each sweep. */
enum { MOST_FURTHER_DUELS = 16 };

struct search {
    const struct results *results;
    const struct plan *plan;
    struct planned_duel planned; /* of the sweep in hand */
    double width, value;         /* of the best gap so far */
};

/* A duel in which nothing could be timed is in no sweep, and would be chosen again and again. */
static bool was_tried(const struct search *search, const struct series_summary *series,
                      double value) {
    FOR_EACH(duel, search->results->duels) {
        if (setting_of(&duel->params, series->parameter).number == value &&
            settings_equal(&duel->params, &series->fixed, series->parameter) &&
            text_equal(duel->pattern, series->pattern) &&
            text_equal(duel->scenario, series->scenario)) {
            return true;
        }
    }
    return false;
}

static void consider_gap(struct search *search, const struct sweep *sweep, struct bracket gap,
                         double enough) {
    double value = middle_of(gap, search->planned.trial.workload, search->plan->narrowed);
    if (width_of(gap) > fmax(enough, search->width) && !isnan(value) &&
        !was_tried(search, &sweep->series, value)) {
        search->width = width_of(gap);
        search->value = value;
    }
}

/* Points that came out unresolved are not tried again. The gaps on both sides of them close until
 * they are small beside what is unresolved. */
static void consider_crossovers(struct search *search, const struct sweep *sweep,
                                const crossover_list *crossovers) {
    FOR_EACH(crossover, *crossovers) {
        const setting_value_list *inside = &crossover->unresolved;
        struct bracket whole = {crossover->low.number, crossover->high.number};
        if (inside->count == 0) {
            consider_gap(search, sweep, whole, NARROW_ENOUGH);
            continue;
        }
        struct bracket tied = {inside->items[0].number, inside->items[inside->count - 1].number};
        double enough = fmax(NARROW_ENOUGH, sqrt(width_of(tied)));
        consider_gap(search, sweep, (struct bracket){whole.low, tied.low}, enough);
        consider_gap(search, sweep, (struct bracket){tied.high, whole.high}, enough);
    }
}

/* A point without a winner at the end of a sweep may have a crossover before it. */
static void consider_undecided_ends(struct search *search, const struct sweep *sweep) {
    for (size_t i = 1; i < sweep->ranges.count; i++) {
        const struct range *below = &sweep->ranges.items[i - 1], *above = below + 1;
        struct bracket gap = {below->values.items[below->values.count - 1].number,
                              above->values.items[0].number};
        const struct range *undecided = below->winner ? above : below;
        bool is_at_an_end = undecided == below ? i == 1 : i + 1 == sweep->ranges.count;
        if ((below->winner || above->winner) && !undecided->winner && is_at_an_end &&
            undecided->contenders.count > 1 && !undecided->tie && !undecided->spoiled &&
            gap.low > 0) {
            consider_gap(search, sweep, gap, NARROW_ENOUGH_BESIDE_NOISE);
        }
    }
}

static bool search_sweep(struct search *search, const struct sweep *sweep) {
    size_t further = 0;
    FOR_EACH(index, sweep->series.duels) {
        if (*index < search->plan->count) {
            search->planned = *plan_at(search->plan, *index);
        } else {
            further++;
        }
    }
    if (further >= size_min(MOST_FURTHER_DUELS, sweep->series.duels.count)) {
        return false;
    }
    consider_crossovers(search, sweep, &sweep->crossovers);
    if (search->width == 0) {
        consider_crossovers(search, sweep, &sweep->baseline_crossovers);
    }
    if (search->width == 0) {
        consider_undecided_ends(search, sweep);
    }
    return search->width > 0;
}

bool next_narrowing(const struct results *results, const struct plan *plan,
                    struct planned_duel *planned) {
    assert(plan->narrowed && results->duels.count >= plan->count);
    struct search search = {results, plan};
    FOR_EACH(sweep, results->sweeps) {
        if (text_equal(sweep->series.parameter, plan->narrowed) && search_sweep(&search, sweep)) {
            *planned = search.planned;
            trial_set(&planned->trial, plan->narrowed, search.value);
            return true;
        }
    }
    return false;
}
