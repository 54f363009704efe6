/* Whether an entry's time or its simulated misses changed between two runs of one duel. */
#ifndef HARNESS_RACE_JUDGE_CHANGE_H
#define HARNESS_RACE_JUDGE_CHANGE_H

#include "results/results.h"

/* --- Whether an entry's time changed between two runs of one duel. Unlike paired rounds, separate
 * runs meet the machine in different states, so its drift is estimated and taken out. */

struct duel_pair {
    const struct duel_result *old, *fresh;
};

/* Logarithms of new over old. */
struct drift {
    double low, high; /* what the calibration loops allow */
    double widest;    /* the largest change of one, either way */
    double typical;   /* of the duel's entries, within that; NAN if they are too few */
};

struct change {
    double measured;  /* new time over old */
    double corrected; /* less the machine's drift */
    bool beyond_noise;
};

/* Whether both duels have a time for the entry of this label, and neither was spoiled. */
bool can_compare(struct duel_pair duels, const char *label);

/* `same_machine` false leaves the drift in, since it is then what the user asks about. */
struct drift drift_between(struct duel_pair duels, bool same_machine);

/* Of an entry that can be compared. `comparisons` is how many are made in all. */
struct change change_between(struct duel_pair duels, const char *label, struct drift drift,
                             size_t comparisons);

/* By a fault of its own. It takes NULL too. */
bool has_failed(const struct entry_result *entry);

/* Of an entry that the old duel timed: whether it fails now, or is skipped for a frame that it used
 * to be far within. */
bool has_dropped_out(struct duel_pair duels, const struct entry_result *old);

/* --- Whether an entry's simulated misses changed between two runs. They do not depend on the
 * machine's state, so there is no noise to allow for. */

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
