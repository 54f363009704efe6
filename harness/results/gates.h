/* What `compare` holds two results files to, and what it found. */
#ifndef HARNESS_RESULTS_GATES_H
#define HARNESS_RESULTS_GATES_H

#include <stdbool.h>
#include <stddef.h>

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

#endif
