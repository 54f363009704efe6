/* From what the user selected to the list of duels. */
#ifndef HARNESS_PLAN_H
#define HARNESS_PLAN_H

#include "selection.h"

enum purpose { FOR_TIMING, FOR_CHECKING };

struct fixture {
    struct trial trial;
    struct variant_list variants;
    size_t baseline; /* the wanted one */
};

struct plan {
    struct buffer fixtures;
    size_t count;
    const char *narrowed; /* the parameter whose crossovers get further duels, or NULL */
    uint64_t digest;      /* equal for plans that mean the same duels */
};

/* Fails if no duel is left. Call plan_free either way. */
bool plan_make(struct plan *plan, const struct selection *selection, const struct rig *rig,
               enum purpose purpose, struct failure *failure);
void plan_free(struct plan *plan);

static inline const struct fixture *plan_at(const struct plan *plan, size_t index) {
    return (const struct fixture *)plan->fixtures.data + index;
}

#endif
