/* The figures of each type, its fields and the functions that use it. */
#ifndef HARNESS_PROFILE_TYPE_FIGURES_H
#define HARNESS_PROFILE_TYPE_FIGURES_H

#include "profile/traffic.h"

void add_types(struct profile_result *profile, const struct profile_builder *builder);

#endif
