/* Models of how a program uses its structs, for the starters that its profile calls for. */
#ifndef HARNESS_PROFILE_MODELS_H
#define HARNESS_PROFILE_MODELS_H

#include "base/names.h"
#include "results/program_model.h"

struct attribution;

/* For each finding that moves a struct's members, for a costly struct that has no finding, and for
 * each type that is `wanted`; as far as the bursts have accesses to those. */
model_list model_structs(const struct attribution *attribution,
                         const struct profile_result *profile, const struct names *wanted,
                         struct arena *arena);

#endif
