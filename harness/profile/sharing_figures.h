/* The cache lines that threads fight over, gathered by the data that is in them. */
#ifndef HARNESS_PROFILE_SHARING_FIGURES_H
#define HARNESS_PROFILE_SHARING_FIGURES_H

#include "profile/traffic_figures.h"

void add_sharing(struct profile_result *profile, const struct figuring *figuring);

#endif
