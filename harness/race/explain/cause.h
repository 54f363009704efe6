/* Why one entry of a duel is slower than another, and how near an entry is to the bandwidth limit.
 */
#ifndef HARNESS_RACE_EXPLAIN_CAUSE_H
#define HARNESS_RACE_EXPLAIN_CAUSE_H

#include "results/results.h"

/* --- A rough account of where an entry's frame time goes, from its analysis. It serves only to
 * rank the possible causes of a gap, and is never shown. */

/* Of instructions or mispredictions in a frame: by the processor if it counted them, or else by
 * the trace, or else NAN. */
struct event_counts {
    double slower, faster;
    bool measured;
};

/* Both come from one source. The entries must have been analysed. */
struct event_counts count_events(const struct entry_result *slower,
                                 const struct entry_result *faster, enum counter counter);

enum cost {
    COST_INSTRUCTIONS,
    COST_MISPREDICTIONS,
    COST_ATOMICS,
    COST_SCATTERED, /* misses that overlap as far as the processor can look ahead */
    COST_CHAINED,
    COST_STREAMING, /* lines that the hardware or the code prefetches */
    COST_COUNT
};

struct cost_estimate {
    double ns[COST_COUNT];
    /* The cache whose misses cost most, for the three costs that are of misses. */
    size_t worst_level[COST_COUNT];
};

struct cost_estimates {
    struct cost_estimate slower, faster;
};

/* The scattered misses of a level that the code did not prefetch. */
double awaited_misses(const struct level_misses *level);

struct cause {
    enum cause_kind kind;
    size_t level; /* for a cause in the caches: the one whose misses cost most */
};

/* Why nothing can be said. */
enum doubt {
    DOUBT_NONE,
    DOUBT_NOT_ANALYZED,
    DOUBT_NOT_COUNTED, /* misses do not explain it, and instructions are not known */
    DOUBT_UNEXPLAINED,
};

struct explanation {
    const struct entry_result *slower, *faster;
    struct cause main, second; /* the second is CAUSE_UNKNOWN unless it matters too */
    enum doubt doubt;
};

/* Whether the first is shown to be slower or, in a duel that was only analysed, should be. */
bool is_behind(const struct probe_result *probe, const struct duel_result *duel,
               const struct entry_result *slower, const struct entry_result *faster);

/* Of a pair for which is_behind holds. The probe may be NULL. */
struct explanation explain_gap(const struct probe_result *probe, const struct duel_result *duel,
                               const struct entry_result *slower,
                               const struct entry_result *faster);

/* Gives each timed entry of an analysed duel its cause against every rival that it is behind. */
void derive_causes(const struct probe_result *probe, struct duel_result *duel, struct arena *arena);

/* --- How near an entry comes to the most that its cache level can stream. */

/* Sets `limit` in every entry that has a time and a cache analysis, if there is a probe. */
void add_limits(struct results *results);
/* The same for one of its duels. */
void add_limits_to_duel(struct results *results, struct duel_result *duel);

#endif
