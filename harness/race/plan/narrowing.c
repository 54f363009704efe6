#include "race/plan/narrowing.h"

#include "patterns/trial.h"
#include "race/judge/series.h"
#include "race/judge/threshold.h"

#include <math.h>
#include <stdlib.h>

/* --- The value to try next inside a gap between two values of a parameter. */

static bool counts_in_whole_numbers(const struct workload *workload, const char *parameter) {
    return text_equal(parameter, "n") ||
           parameter_at(workload, parameter_index(workload, parameter))->type == PARAMETER_INTEGER;
}

/* With as few digits as keep it near the middle. NAN if the gap has no room. */
static double middle_of(struct bracket gap, const struct workload *workload,
                        const char *parameter) {
    bool whole = counts_in_whole_numbers(workload, parameter);
    double middle = gap.high / sqrt(width_of(gap));
    for (int digits = 1; digits <= 4; digits++) {
        double value = strtod(format_word("%.*g", digits, middle).text, NULL);
        value = whole ? round(value) : value;
        value = text_equal(parameter, "n") ? (double)nearest_size(workload, (size_t)value) : value;
        bool near = fabs(log(value / middle)) < log(width_of(gap)) / 6 || digits == 4;
        if (near && value > gap.low && value < gap.high) {
            return value;
        }
    }
    return NAN;
}

/* --- Adds duels on both sides of a crossover. */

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
            !undecided->repeats_input && gap.low > 0) {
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

#define THRESHOLD_WIDTH 2.0

/* For each pattern. */
enum { MOST_THRESHOLD_DUELS = 8 };

static bool narrows_it(const struct duel_result *duel, const struct threshold *threshold) {
    return duel->narrows && text_equal(duel->pattern, threshold->series.pattern);
}

/* A duel that timed nothing is not among the threshold's, and would be chosen again and again. */
static bool was_tried_for_threshold(const struct results *results,
                                    const struct threshold *threshold, size_t n, double value) {
    bool tried = false;
    FOR_EACH(duel, results->duels) {
        tried |= narrows_it(duel, threshold) &&
                 setting_of(&duel->params, duel->narrows).number == value &&
                 (text_equal(duel->narrows, "n") || duel_size(duel) == (double)n);
    }
    return tried;
}

/* NAN if there is none. */
static double value_to_try(const struct results *results, const struct threshold *threshold,
                           const struct workload *workload) {
    if (isnan(threshold->pays)) {
        return NAN;
    }
    double last = last_value_raced(results, threshold);
    if (isnan(threshold->stops) && last != workload->threshold_limit) {
        return workload->threshold_limit;
    }
    struct bracket unraced = {0};
    if (threshold->pays == last && find_unraced_gap(results, threshold, &unraced)) {
        return middle_of(unraced, workload, workload->threshold);
    }
    /* Duels that were too noisy to call may lie inside this, and part it into several gaps. */
    struct bracket whole =
        bracket_of(threshold->pays, isnan(threshold->stops) ? last : threshold->stops);
    struct bracket widest = widest_gap(results, threshold, whole);
    return width_of(widest) > THRESHOLD_WIDTH ? middle_of(widest, workload, workload->threshold)
                                              : NAN;
}

/* An end of the range, at another size. NAN if there is none to try. */
static double value_at_other_size(const struct results *results, const struct threshold *threshold,
                                  size_t *n) {
    const struct duel_result *other = find_other_size(results, threshold);
    struct size_check check = check_other_size(results, threshold);
    if (!other || check.differing) {
        return NAN;
    }
    *n = (size_t)duel_size(other);
    return !check.at_stops ? threshold->stops : !check.at_pays ? threshold->pays : NAN;
}

static void keep_plain_and_cure(struct planned_duel *planned) {
    const struct workload *workload = planned->trial.workload;
    struct variant_list pair = {.count = 2};
    for (size_t i = 0; i < planned->variants.count; i++) {
        const struct cd_variant *variant = planned->variants.variants[i];
        if (text_equal(variant->name, workload->plain) ||
            text_equal(variant->name, workload->cure)) {
            pair.variants[text_equal(variant->name, workload->cure)] = variant;
        }
    }
    planned->variants = pair;
    planned->baseline = 0;
}

bool next_threshold_duel(const struct results *results, const struct plan *plan,
                         struct planned_duel *planned) {
    assert(results->duels.count >= plan->count);
    FOR_EACH(threshold, results->thresholds) {
        size_t further = 0;
        FOR_EACH(duel, results->duels) {
            further += narrows_it(duel, threshold);
        }
        size_t start = threshold->series.duels.items[0];
        if (start >= plan->count || races_a_users_entry(&results->duels.items[start])) {
            continue;
        }
        *planned = *plan_at(plan, start);
        double value = value_to_try(results, threshold, planned->trial.workload);
        if (further >= MOST_THRESHOLD_DUELS || isnan(value) ||
            was_tried_for_threshold(results, threshold, planned->trial.n, value)) {
            value = value_at_other_size(results, threshold, &planned->trial.n);
        }
        if (!isnan(value) &&
            !was_tried_for_threshold(results, threshold, planned->trial.n, value)) {
            planned->narrows = planned->trial.workload->threshold;
            trial_set(&planned->trial, planned->narrows, value);
            keep_plain_and_cure(planned);
            return true;
        }
    }
    return false;
}
