/* Puts the figures of a profile together. */
#ifndef HARNESS_PROFILE_FIGURES_H
#define HARNESS_PROFILE_FIGURES_H

#include "profile/frame_log.h"
#include "profile/time_samples.h"

/* NULL if no access was counted. It uses up the tallies. */
struct profile_result *describe_profile(struct attribution *attribution,
                                        const struct frame_log *log,
                                        const struct time_samples *samples,
                                        const struct probe_result *probe, struct arena *arena);

#endif
