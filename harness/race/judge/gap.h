/* How far apart two entries are, from the processes that timed both. A process counts once, since
 * all its rounds share one placement of pages. */
#ifndef HARNESS_RACE_JUDGE_GAP_H
#define HARNESS_RACE_JUDGE_GAP_H

#include "base/limits.h"
#include "base/statistics.h"
#include "results/results.h"

/* A winner's whole interval against every rival must be above this, and that of a tie within it. */
#define WINNING_RATIO 1.03
/* A smaller gap is seldom worth a change of layout. */
#define NOTABLE_RATIO 1.1
/* A gap that is this wide in every process needs no more proof. */
#define WIDE_RATIO 2.0

enum { FEWEST_PROCESSES = 3, MOST_PROCESSES = 200 };

/* For each process, the logarithm of one entry's time over another's. */
struct gap {
    double logs[MOST_PROCESSES];
    size_t count;
    double drift; /* as in the duel */
};

/* An entry that left the race has samples from the first processes only. */
struct gap gap_between(const struct duel_result *duel, const struct entry_result *over,
                       const struct entry_result *under);

/* With its 95% interval, which covers the machine's drift too. */
struct ratio ratio_of(const struct gap *gap);

/* Whether `over` is slower beyond doubt, though the gap is looked at after every process. */
bool is_shown_slower(const struct gap *gap);

bool is_within_a_tie(struct ratio ratio);

/* Among the entries that are ok and were timed in every process; NULL if there is none. */
const struct entry_result *find_fastest(const struct duel_result *duel);

#endif
