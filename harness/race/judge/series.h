/* The duels of a results file that differ in one parameter and in nothing else. */
#ifndef HARNESS_RACE_JUDGE_SERIES_H
#define HARNESS_RACE_JUDGE_SERIES_H

#include "results/results.h"

#include <math.h>

struct point {
    const struct duel_result *duel;
    size_t index;               /* among the file's duels */
    struct setting_value value; /* of the parameter */
    double position;            /* the value, or the place of a choice among its choices */
};

/* All its duels have the same entries in the same order, and at most ENTRY_LIMIT of them. */
struct series {
    const char *parameter;
    LIST_OF(struct point) points; /* ascending; merged files can hold a value twice */
};

typedef LIST_OF(struct series) series_list;

/* Of duels in which something was timed, other than those that narrow a threshold, in the order of
 * each series' first. A series may have a single value. */
series_list find_series(const struct results *results, struct arena *arena);

struct series_summary summarize_series(const struct series *series, struct arena *arena);

static inline bool series_varies(const struct series *series) {
    return series->points.items[0].position !=
           series->points.items[series->points.count - 1].position;
}

/* --- A gap between two values of a parameter. */

struct bracket {
    double low, high;
};

static inline struct bracket bracket_of(double a, double b) {
    return (struct bracket){fmin(a, b), fmax(a, b)};
}

/* As a ratio. A gap from 0 has none, and counts as wide, so that it is closed from above. */
static inline double width_of(struct bracket gap) {
    return gap.low > 0 ? gap.high / gap.low : 16;
}

#endif
