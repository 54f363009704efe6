/* Writes the starters for `cacheduel layout` that a profile's findings call for, and says so. */
#ifndef HARNESS_CLI_STARTER_FILES_H
#define HARNESS_CLI_STARTER_FILES_H

#include "results/profile_results.h"

/* Into the folder of `neighbour`. A file that exists is left as it is. */
void write_layout_starters(const struct profile_result *profile, const char *neighbour);

#endif
