/* The time and memory that a run's duels may take, from its preset and its options. */
#ifndef HARNESS_PLAN_LIMITS_H
#define HARNESS_PLAN_LIMITS_H

#include "plan/preset.h"
#include "workloads/trial.h"

/* About 80 units in the last place of a float. A smaller difference is called rounding. */
#define DEFAULT_TOLERANCE 1e-5

/* As the user typed them; NULL where they did not. */
struct limit_choices {
    const char *preset, *frame_limit, *budget, *tolerance;
};

struct limits {
    const struct preset *preset;
    double frame_limit; /* seconds; 0 leaves it to the preset */
    double budget;      /* for a frame, in seconds, or 0 */
    double tolerance;   /* by what share floats may differ, or 0 */

    /* Known once the plan is made. */
    bool default_sizes;
    size_t memory; /* bytes, for one duel */
};

/* Leaves `seconds` alone if `text` is NULL. */
bool parse_budget(const char *text, double *seconds, struct failure *failure);
bool parse_limits(struct limits *limits, const struct limit_choices *choices,
                  struct failure *failure);

/* What one duel may spend beyond the least that it needs, in seconds. */
struct duel_time {
    double for_all;           /* processes with every entry, also those that have lost */
    double for_contenders;    /* processes with those that could win, while it is undecided */
    double for_single_frames; /* one repetition of them, for all entries together */
    double for_a_long_run;    /* the same, for one entry that could win */
};

/* For each of a run's `duels`. */
struct duel_time duel_time_for(const struct limits *limits, size_t duels);

/* The longest that a frame may take, in seconds. */
double frame_limit_for(const struct limits *limits, const struct trial *trial);
/* A step whose threads take this long between them has hung. */
double hang_limit_for(const struct limits *limits, const struct trial *trial);

#endif
