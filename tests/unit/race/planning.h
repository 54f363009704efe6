/* Plans for a made-up machine. */
#ifndef TESTS_RACE_PLANNING_H
#define TESTS_RACE_PLANNING_H

#include "race/plan/plan.h"
#include "support.h"

#define NAMES(...)                                                                                 \
    { (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})) }

/* The pattern is `particles`, unless the selectors name one. Call plan_free either way. */
static inline bool make_plan(struct plan *plan, struct selectors selectors, enum purpose purpose) {
    static const struct environment machine = {
        .topology = {.caches = {{1, 32 << 10}, {2, 1 << 20}, {3, 16 << 20}}, .cache_count = 3},
        .memory = (size_t)8 << 30};
    const char *particles = workload_named("particles")->name;
    struct failure failure = {{0}};
    struct selection selection;
    *plan = (struct plan){&machine};
    if (selectors.patterns.count == 0) {
        selectors.patterns = (struct names){&particles, 1};
    }
    assert_true(parse_limits(&plan->limits, &(struct limit_choices){0}, &failure));
    assert_true(selection_make(&selection, &selectors, NULL, purpose == FOR_TIMING, &failure));
    return plan_duels(plan, &selection, purpose, &failure);
}

static inline double value_in(const struct planned_duel *planned, const char *parameter) {
    const struct trial *trial = &planned->trial;
    return text_equal(parameter, "n") ? (double)trial->n
                                      : trial->values[parameter_index(trial->workload, parameter)];
}

#endif
