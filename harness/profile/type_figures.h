/* The figures of a type, its fields and the functions that use it. */
#ifndef HARNESS_PROFILE_TYPE_FIGURES_H
#define HARNESS_PROFILE_TYPE_FIGURES_H

#include "profile/traffic_figures.h"

/* The group must have a type. */
struct type_row describe_type(const struct figuring *figuring, const struct group *group);

#endif
