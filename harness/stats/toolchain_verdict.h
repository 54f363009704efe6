/* The verdict of a duel among the entries of each --toolchain alone. */
#ifndef HARNESS_STATS_TOOLCHAIN_VERDICT_H
#define HARNESS_STATS_TOOLCHAIN_VERDICT_H

#include "results/results.h"

struct toolchain_verdict {
    const char *toolchain;
    enum outcome outcome;
    const struct entry_result *leader, *runner_up; /* or NULL */
    text_list contenders;                          /* variants, the fastest first */
    text_list untimed;                             /* variants that other toolchains did time */
};

enum toolchain_agreement {
    VERDICT_HOLDS,    /* one variant wins under each, or the same ones tie */
    VERDICT_FLIPS,    /* what wins under one is beaten under another */
    VERDICT_WEAKENS,  /* what wins under one only ties under another */
    VERDICT_UNPROVEN, /* some were too noisy to call, or lack entries */
    VERDICT_NONE,     /* no toolchain timed two variants */
};

struct toolchain_verdicts {
    LIST_OF(struct toolchain_verdict) each;
    enum toolchain_agreement agreement;
};

struct toolchain_verdicts judge_toolchains(const struct duel_result *duel, struct arena *arena);

#endif
