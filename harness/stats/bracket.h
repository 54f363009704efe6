/* A gap between two values of a parameter. */
#ifndef HARNESS_STATS_BRACKET_H
#define HARNESS_STATS_BRACKET_H

#include <math.h>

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
