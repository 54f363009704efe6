/* From a duel's samples to its speed-ups and its winner, among all entries or those of one
 * --toolchain. */
#ifndef HARNESS_RACE_JUDGE_VERDICT_H
#define HARNESS_RACE_JUDGE_VERDICT_H

#include "race/judge/gap.h"
#include "results/results.h"

/* Fills in the times and ratios of the entries that are ok, which have samples from two or more
 * processes, and the duel's baseline, outcome, winner and contenders. The baseline is the entry at
 * `baseline` or, if that is not ok, the first that is. */
void judge_duel(struct duel_result *duel, size_t baseline, struct arena *arena);
/* Since fresh input reverses it. */
void withdraw_verdict(struct duel_result *duel, struct arena *arena);

/* The index of that baseline, in a duel with an entry that is ok. */
size_t baseline_in(const struct duel_result *duel, size_t wanted);

/* All the entries of a judged duel: the timed ones, fastest first, then the others in their order.
 */
struct ranking {
    const struct entry_result **entries;
    size_t timed;
};

struct ranking rank_entries(const struct duel_result *duel, struct arena *arena);

/* Whether a timed entry was not shown to be slower than the fastest. In an inconclusive duel, none
 * was.
 */
bool entry_contends(const struct duel_result *duel, const struct entry_result *entry);

/* Whether both have sound times, and the first is slower by the rule that names a winner. Two that
 * both left the race early have few samples, so it is enough that one takes twice as long, and was
 * behind in every process. */
bool is_shown_behind(const struct duel_result *duel, const struct entry_result *slower,
                     const struct entry_result *faster);

/* How many times faster `entry` is than `other`. Both must have been timed. */
struct ratio speedup_over(const struct duel_result *duel, const struct entry_result *entry,
                          const struct entry_result *other);

/* A timed entry's time by any clock, in the same proportion to its judged time as in its samples.
 */
double time_by_clock(const struct duel_result *duel, const struct entry_result *entry,
                     enum duel_clock clock);

enum outcome outcome_of(const struct duel_result *duel);

/* NULL unless the outcome is a win. */
const struct entry_result *winner_of(const struct duel_result *duel);

/* --- The verdict of a duel among the entries of each --toolchain alone. */

struct toolchain_verdict {
    const char *toolchain;
    enum outcome outcome;
    const struct entry_result *leader, *runner_up; /* or NULL */
    text_list contenders;                          /* variants, the fastest first */
    text_list untimed;                             /* variants that other toolchains did time */
};

enum toolchain_agreement {
    TOOLCHAINS_AGREE,    /* one variant wins under each, or the same ones tie */
    TOOLCHAINS_FLIP,     /* what wins under one is beaten under another */
    TOOLCHAINS_WEAKEN,   /* what wins under one only ties under another */
    TOOLCHAINS_UNPROVEN, /* some were too noisy to call, or lack entries */
    TOOLCHAINS_UNTIMED,  /* no toolchain timed two variants */
};

struct toolchain_verdicts {
    LIST_OF(struct toolchain_verdict) each;
    enum toolchain_agreement agreement;
};

struct toolchain_verdicts judge_toolchains(const struct duel_result *duel, struct arena *arena);

#endif
