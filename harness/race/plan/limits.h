/* How much time and memory a run's duels may take, and the sizes that follow from the caches. */
#ifndef HARNESS_RACE_PLAN_LIMITS_H
#define HARNESS_RACE_PLAN_LIMITS_H

#include "base/os/topology.h"
#include "patterns/trial.h"
#include "patterns/workload.h"

struct preset {
    const char *name;
    bool thorough; /* more sizes, all scenarios past the last cache, all sweeps */

    /* A frame may take the base and a share for each item, in seconds. The caps hold at default
     * sizes only: a user who asks for a size is willing to wait for it. */
    double frame_base, frame_per_item, frame_cap, sample_cap;
    double warm_up_seconds; /* before a sample; a slow variant gets fewer frames */
    double entry_seconds;   /* for one variant in one process; a slow one gets fewer rounds */
    size_t rounds;
    double cross_check_seconds; /* for another variant to play as many frames as an entry does */
    /* Time that all the duels of a run share, and the most that one of them gets. */
    double spare_seconds, most_duel_seconds;

    size_t most_accesses; /* that are simulated for one entry at default sizes */

    double past_last_cache;     /* the largest working set, in sizes of that cache */
    size_t largest_working_set; /* bytes */
    size_t memory;              /* bytes, unless the user chose the sizes */
};

enum { SIZE_LIMIT = 64 };

struct sizes {
    size_t values[SIZE_LIMIT]; /* ascending */
    size_t count;
    size_t in_last_cache; /* the one that sweeps use */
    size_t past_last_cache;
    size_t by_level[CACHE_LEVEL_LIMIT + 1], level_count; /* one in each cache, and one past them */
};

struct sizes default_sizes(const struct preset *preset, const struct workload *workload,
                           const struct topology *topology);

/* --- The time and memory that a run's duels may take, from its preset and its options. */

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
struct duel_time duel_time_for(const struct limits *limits, size_t duels, size_t layouts);

/* The longest that a frame may take, in seconds. */
double frame_limit_for(const struct limits *limits, const struct trial *trial);
/* A step whose threads take this long between them has hung. */
double hang_limit_for(const struct limits *limits, const struct trial *trial);

#endif
