/* Which entries of a duel are worth another process. Those that are shown to be slower leave the
 * race, and it ends with a winner, a tie, or the time. */
#ifndef HARNESS_RACE_JUDGE_STOPPING_H
#define HARNESS_RACE_JUDGE_STOPPING_H

#include "race/judge/gap.h"

/* Has a bit for each entry of a duel. */
typedef uint64_t entry_set;
_Static_assert(ENTRY_LIMIT <= 64, "a set of entries is one word");

static inline entry_set only_entry(size_t index) {
    return UINT64_C(1) << index;
}

/* An interval from fewer can be narrow by luck. */
enum { PROCESSES_FOR_A_TIE = 8 };

struct stopping_rule {
    bool has_time_for_all;               /* to narrow the intervals of entries that have lost */
    bool has_time_for_contenders;        /* to decide between the others */
    const struct entry_result *baseline; /* or NULL */
    entry_set compared;                  /* must be decided against the baseline too */
};

/* The entries that were timed in every process so far, and have not been shown to be slower. */
entry_set contenders_in(const struct duel_result *duel);

/* Empty if the duel is over. */
entry_set entries_to_time(const struct duel_result *duel, struct stopping_rule rule);

/* Those whose time so far is less than `ratio` times that of the fastest. */
entry_set entries_within(const struct duel_result *duel, double ratio);

#endif
