/* Tries each cure on the costliest data, and keeps the best as the profile's findings. */
#ifndef HARNESS_PROFILE_ADVICE_TRIALS_H
#define HARNESS_PROFILE_ADVICE_TRIALS_H

#include "profile/traffic.h"

/* The profile must have its functions, its sharing and its time. */
void add_findings(struct profile_result *profile, const struct profile_builder *builder);

#endif
