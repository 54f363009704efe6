/* The duels that a command will play, made from what the user selected. */
#ifndef HARNESS_RACE_PLAN_PLAN_H
#define HARNESS_RACE_PLAN_PLAN_H

#include "race/machine/environment.h"
#include "race/plan/limits.h"
#include "race/plan/selection.h"

#include <assert.h>

enum purpose { FOR_TIMING, FOR_CHECKING };

struct planned_duel {
    struct trial trial;
    struct variant_list variants;
    size_t baseline;     /* the wanted one */
    size_t frames;       /* to verify; 0 leaves it to the size */
    const char *narrows; /* the parameter, if it is played only to narrow a threshold */
};

/* Set the environment, the limits and any toolchains, and leave the rest zero. */
struct plan {
    const struct environment *environment;
    struct limits limits;
    toolchain_list toolchains;
    enum purpose purpose;
    struct buffer duels;
    size_t count;
    const char *narrowed;  /* the parameter whose crossovers get further duels, or NULL */
    bool seeks_thresholds; /* since the user left all sizes and parameters to the preset */
    uint64_t digest;       /* equal for plans that mean the same duels */
};

/* Whether duels beyond the plan may follow, as its results call for them. */
static inline bool has_further_duels(const struct plan *plan) {
    return plan->narrowed || plan->seeks_thresholds;
}

static inline void plan_free(struct plan *plan) {
    buffer_free(&plan->duels);
}

static inline const struct planned_duel *plan_at(const struct plan *plan, size_t index) {
    assert(index < plan->count);
    return (const struct planned_duel *)plan->duels.data + index;
}

/* Fails if no duel is left. Call plan_free either way. */
bool plan_duels(struct plan *plan, const struct selection *selection, enum purpose purpose,
                struct failure *failure);

#endif
