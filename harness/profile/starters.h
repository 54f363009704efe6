/* The starters for `cacheduel layout` that a profile calls for. */
#ifndef HARNESS_PROFILE_STARTERS_H
#define HARNESS_PROFILE_STARTERS_H

#include "base/names.h"
#include "layout/starter.h"
#include "results/results.h"

struct attribution;

typedef LIST_OF(struct layout_starter) starter_list;

/* For each finding that moves a struct's members, and for each type that is `wanted`. The results
 * must have their profile, and get a warning for a wanted one that cannot be made. */
starter_list make_starters(const struct attribution *attribution, const struct names *wanted,
                           struct results *results);

#endif
