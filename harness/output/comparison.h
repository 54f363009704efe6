/* Prints what changed between two runs, duel by duel. */
#ifndef HARNESS_OUTPUT_COMPARISON_H
#define HARNESS_OUTPUT_COMPARISON_H

#include "results/results.h"

/* What counts as a regression. A ratio is new over old, and infinity where any is tolerated. */
struct gates {
    double time_ratio, miss_ratio;
    bool vanished;
};

struct comparison_totals {
    size_t compared;    /* entries that have a sound time in both */
    size_t simulated;   /* entries that have an analysis in both, by the same model */
    size_t spoiled;     /* duels that either run spoiled */
    size_t other_model; /* duels that the runs analysed with different caches */
    size_t regressions;
};

struct comparison_totals print_comparison(const struct results *old, const struct results *fresh,
                                          struct gates gates);

#endif
