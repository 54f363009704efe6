/* The source around a profile's most costly lines, so that a report needs only the results. */
#ifndef HARNESS_PROFILE_SOURCE_EXCERPTS_H
#define HARNESS_PROFILE_SOURCE_EXCERPTS_H

#include "profile/traffic_figures.h"

/* `program` is the group of all tallies. */
void add_source_excerpts(struct profile_result *profile, const struct figuring *figuring,
                         const struct group *program);

#endif
