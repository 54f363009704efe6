/* How long a traced frame would take untraced, and how much of that is waiting for memory. */
#ifndef HARNESS_PROFILE_FRAME_TIME_H
#define HARNESS_PROFILE_FRAME_TIME_H

#include "cache/costs.h"
#include "profile/time_samples.h"

/* For a profile that has its functions and its series. Frames that the user has chosen stand for
 * themselves, and the default ones for the whole run. */
void describe_time(struct profile_result *profile, const struct time_samples *samples,
                   const struct cost_table *costs, bool has_chosen_frames);

#endif
