/* Plays the recorded bursts through the cache model again, as they were or under a cure. */
#ifndef HARNESS_PROFILE_ADVICE_REPLAY_H
#define HARNESS_PROFILE_ADVICE_REPLAY_H

#include "cache/costs.h"
#include "profile/advice/proposal.h"

struct replayed_misses {
    double cost; /* in nanoseconds */
    double of_kind[MISS_KIND_COUNT];
};

struct replay_setting {
    const struct bursts *bursts;
    const struct model *model; /* of the real run */
    const struct cost_table *costs;
};

/* By the number of the tally. `cure` may be NULL. */
struct replayed_misses *replay(const struct replay_setting *setting, const struct cure *cure,
                               struct arena *arena);

#endif
