/* A profile's call tree by function, where the results have it by line. */
#ifndef HARNESS_PROFILE_MERGED_CALLS_H
#define HARNESS_PROFILE_MERGED_CALLS_H

#include "cache/geometry.h"
#include "results/profile_results.h"

/* All the lines of a function on one path, with all that they call. */
struct call {
    struct source_line place;            /* the costliest */
    const struct source_line *called_at; /* the costliest of its caller's lines that lead to it */
    double share, misses[LEVEL_LIMIT];
    LIST_OF(struct call) callees; /* the costliest first */
};

/* The root stands for no function. */
struct call merge_calls(const struct profile_result *profile, struct arena *arena);

#endif
