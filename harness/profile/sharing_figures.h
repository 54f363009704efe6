/* The cache lines that threads fight over, gathered by the data that is in them. */
#ifndef HARNESS_PROFILE_SHARING_FIGURES_H
#define HARNESS_PROFILE_SHARING_FIGURES_H

#include "profile/traffic.h"

void add_sharing(struct profile_result *profile, const struct profile_builder *builder);

#endif
