/* How a program goes through the items of one struct, as far as the bursts show it. */
#ifndef HARNESS_PROFILE_ADVICE_VISITS_H
#define HARNESS_PROFILE_ADVICE_VISITS_H

#include "profile/attribution.h"
#include "results/program_model.h"

/* Its subclasses count too. The busiest comes first. */
modelled_system_list model_systems(const struct attribution *attribution,
                                   const struct data_type *type, struct arena *arena);

#endif
