/* What makes a profile incomplete or misleading. */
#ifndef HARNESS_PROFILE_PROFILE_WARNINGS_H
#define HARNESS_PROFILE_PROFILE_WARNINGS_H

#include "platform/event_channel.h"
#include "profile/simulator.h"
#include "results/warning.h"

warning_list find_profile_warnings(const struct profile_result *profile,
                                   const struct simulator *simulator,
                                   const struct event_channel *channel, struct arena *arena);

#endif
