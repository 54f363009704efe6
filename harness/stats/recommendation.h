/* Which layout of a user's struct to take, by one duel. */
#ifndef HARNESS_STATS_RECOMMENDATION_H
#define HARNESS_STATS_RECOMMENDATION_H

#include "results/results.h"

/* With several toolchains, all are entries of the first. Any may be NULL. */
struct recommendation {
    const struct entry_result *chosen; /* the smallest change that is as fast as any */
    const struct entry_result *fastest, *declared;
    const struct entry_result
        *smaller;  /* the fastest of the changes that are smaller than the chosen */
    size_t rivals; /* of the chosen one */
};

struct recommendation recommend_layout(const struct duel_result *duel);

#endif
