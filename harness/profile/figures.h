/* From what the attribution has counted to the profile in a results file. */
#ifndef HARNESS_PROFILE_FIGURES_H
#define HARNESS_PROFILE_FIGURES_H

#include "profile/attribution.h"

/* All but what is known of the program and its frames. NULL if no access was counted. */
struct profile_result *describe_profile(const struct attribution *attribution,
                                        const struct probe_result *probe, struct arena *arena);

#endif
