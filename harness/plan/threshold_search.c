#include "plan/threshold_search.h"

#include "plan/bisection.h"
#include "stats/threshold.h"

#include <math.h>

#define NARROW_ENOUGH 2.0

/* For each pattern. */
enum { MOST_FURTHER_DUELS = 8 };

static bool narrows_it(const struct duel_result *duel, const struct threshold *threshold) {
    return duel->narrows && text_equal(duel->pattern, threshold->series.pattern);
}

/* A duel that timed nothing is not among the threshold's, and would be chosen again and again. */
static bool was_tried(const struct results *results, const struct threshold *threshold,
                      double value) {
    bool tried = false;
    FOR_EACH(duel, results->duels) {
        tried |=
            narrows_it(duel, threshold) && setting_of(&duel->params, duel->narrows).number == value;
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
    return width_of(whole) > NARROW_ENOUGH
               ? middle_of(widest_gap(results, threshold, whole), workload, workload->threshold)
               : NAN;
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
        if (further < MOST_FURTHER_DUELS && !isnan(value) &&
            !was_tried(results, threshold, value)) {
            planned->narrows = planned->trial.workload->threshold;
            trial_set(&planned->trial, planned->narrows, value);
            keep_plain_and_cure(planned);
            return true;
        }
    }
    return false;
}
