/* A plan in the making, for the files that make it. */
#ifndef HARNESS_PLAN_PLANNER_H
#define HARNESS_PLAN_PLANNER_H

#include "plan/plan.h"

enum { MOST_DUELS = 20000 };

struct planner {
    struct plan *plan;
    const struct selection *selection;

    const struct workload *workload;
    struct variant_list variants;
    size_t entries_wanted;                    /* which may be more than those */
    struct value_list lists[PARAMETER_LIMIT]; /* from --set */
    size_t frames;                            /* to verify in the duels that are added, or 0 */
    const char *exclusion;                    /* the last reason for leaving a duel out */
};

/* False for a size at which a user's cases take much memory, or may not fit in their arrays. */
bool is_quick_to_check(const struct trial *trial);

/* A variant that is excluded from the scenario appears, as skipped, only if it was asked for. */
void add_duel(struct planner *planner, const struct trial *trial);

/* Every combination of the lists from `parameter` on, at every size. */
void add_combinations(struct planner *planner, struct trial trial, const struct value_list *lists,
                      size_t parameter, const struct value_list *sizes);

#endif
