#include "narrowing.h"

#include "series.h"

#include <math.h>
#include <stdlib.h>

#define NARROW_ENOUGH 1.05

/* For each sweep. */
enum { MOST_FURTHER_DUELS = 16 };

struct gap {
    double low, high;
};

/* A gap that starts at 0 has no ratio, and is closed from above. */
static double width_of(struct gap gap) {
    return gap.low > 0 ? gap.high / gap.low : 16;
}

/* With as few digits as keep it near the middle. NAN if the gap has no room. */
static double middle_of(struct gap gap, bool whole) {
    double middle = gap.high / sqrt(width_of(gap));
    for (int digits = 1; digits <= 4; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, middle);
        double value = whole ? round(strtod(text, NULL)) : strtod(text, NULL);
        bool near = fabs(log(value / middle)) < log(width_of(gap)) / 6 || digits == 4;
        if (near && value > gap.low && value < gap.high) {
            return value;
        }
    }
    return NAN;
}

struct search {
    const json_t *duels;
    const struct plan *plan;
    struct fixture fixture; /* of the sweep in hand */
    double width, value;    /* of the best gap so far */
};

static bool counts_in_whole_numbers(const struct workload *workload, const char *parameter) {
    return text_equal(parameter, "n") ||
           parameter_at(workload, parameter_index(workload, parameter))->type == PARAMETER_INTEGER;
}

/* A duel in which nothing could be timed is in no sweep, and would be chosen again and again. */
static bool was_tried(const struct search *search, const json_t *sweep, double value) {
    for (size_t i = 0; i < json_array_size(search->duels); i++) {
        const json_t *duel = json_array_get(search->duels, i);
        const char *parameter = search->plan->narrowed;
        json_t *params = params_without(duel, parameter);
        bool same = number_at(json_object_get(duel, "params"), parameter) == value &&
                    json_equal(params, json_object_get(sweep, "fixed")) &&
                    text_equal(text_at(duel, "pattern"), text_at(sweep, "pattern")) &&
                    text_equal(text_at(duel, "scenario"), text_at(sweep, "scenario"));
        json_decref(params);
        if (same) {
            return true;
        }
    }
    return false;
}

static void consider(struct search *search, const json_t *sweep, struct gap gap, double enough) {
    double value = middle_of(
        gap, counts_in_whole_numbers(search->fixture.trial.workload, search->plan->narrowed));
    if (width_of(gap) > fmax(enough, search->width) && !isnan(value) &&
        !was_tried(search, sweep, value)) {
        search->width = width_of(gap);
        search->value = value;
    }
}

/* Points that came out unresolved are not tried again. The gaps on both sides of them close until
 * they are small beside what is unresolved. */
static void consider_all(struct search *search, const json_t *sweep, const char *list) {
    const json_t *crossovers = json_object_get(sweep, list);
    for (size_t i = 0; i < json_array_size(crossovers); i++) {
        const json_t *crossover = json_array_get(crossovers, i);
        const json_t *inside = json_object_get(crossover, "unresolved");
        struct gap whole = {number_at(crossover, "low"), number_at(crossover, "high")};
        if (json_array_size(inside) == 0) {
            consider(search, sweep, whole, NARROW_ENOUGH);
            continue;
        }
        struct gap tied = {json_number_value(json_array_get(inside, 0)),
                           json_number_value(json_array_get(inside, json_array_size(inside) - 1))};
        double enough = fmax(NARROW_ENOUGH, sqrt(width_of(tied)));
        consider(search, sweep, (struct gap){whole.low, tied.low}, enough);
        consider(search, sweep, (struct gap){tied.high, whole.high}, enough);
    }
}

static bool search_sweep(struct search *search, const json_t *sweep) {
    const json_t *indices = json_object_get(sweep, "duels");
    size_t further = 0;
    for (size_t i = 0; i < json_array_size(indices); i++) {
        size_t index = (size_t)json_integer_value(json_array_get(indices, i));
        if (index < search->plan->count) {
            search->fixture = *plan_at(search->plan, index);
        } else {
            further++;
        }
    }
    if (further >= size_min(MOST_FURTHER_DUELS, json_array_size(indices))) {
        return false;
    }
    consider_all(search, sweep, "crossovers");
    if (search->width == 0) {
        consider_all(search, sweep, "baseline_crossovers");
    }
    return search->width > 0;
}

bool next_narrowing(const json_t *results, const struct plan *plan, struct fixture *fixture) {
    const json_t *sweeps = json_object_get(results, "sweeps");
    struct search search = {json_object_get(results, "duels"), plan};
    for (size_t i = 0; i < json_array_size(sweeps); i++) {
        const json_t *sweep = json_array_get(sweeps, i);
        if (text_equal(text_at(sweep, "parameter"), plan->narrowed) &&
            search_sweep(&search, sweep)) {
            *fixture = search.fixture;
            trial_set(&fixture->trial, plan->narrowed, search.value);
            return true;
        }
    }
    return false;
}
