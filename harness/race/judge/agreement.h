/* Sets the runs of several machines or builds side by side: which of their duels correspond, and
 * whether each verdict holds on all of them. */
#ifndef HARNESS_RACE_JUDGE_AGREEMENT_H
#define HARNESS_RACE_JUDGE_AGREEMENT_H

#include "results/results.h"

enum agreement {
    VERDICT_FLIPS, /* in two runs, each one's leaders beat those of the other */
    VERDICT_HOLDS,
    VERDICT_HOLDS_WHERE_IT_RAN,
    VERDICT_UNRESOLVED,
    VERDICT_OTHER_RIVALS, /* the leaders differ, but did not meet */
};

enum match { SAME_SIZE, WITHIN_CACHE, PAST_CACHE, NEAR_SIZE };

struct matched_duels {
    const struct duel_result **duels; /* by run; NULL where it has none, but at least two */
    const struct duel_result *anchor; /* the one that the others were matched to */
    setting_list settings;            /* those, apart from the size, that vary in the scenario */
    enum match match;
    const char *cache; /* that holds the working set, or the last one */
    bool names_sizes;  /* since nothing else tells it from its neighbours */
    enum agreement agreement;
};

typedef LIST_OF(struct matched_duels) matched_duels_list;

/* Default sizes follow each machine's caches, so sizes that not all runs have are matched by the
 * cache level that holds them, or failing that by being nearly equal. */
matched_duels_list match_duels(const struct results *runs, size_t run_count, struct arena *arena);

#endif
