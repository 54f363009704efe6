/* Whether an entry's simulated misses changed between two runs. They do not depend on the machine's
 * state, so there is no noise to allow for. */
#ifndef HARNESS_STATS_MISS_CHANGE_H
#define HARNESS_STATS_MISS_CHANGE_H

#include "stats/change.h"

struct miss_change {
    const char *level; /* or TLB */
    double old, fresh; /* for each frame */
};

typedef LIST_OF(struct miss_change) miss_change_list;

/* Whether both duels have analysed the entry of this label, with the same caches. */
bool can_compare_misses(struct duel_pair duels, const char *label);

/* The levels at which they changed, by over `least_share` and by over a few misses in a frame. */
miss_change_list miss_changes(struct duel_pair duels, const char *label, double least_share,
                              struct arena *arena);

#endif
