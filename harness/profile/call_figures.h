/* The call tree of a profile, through inlined calls, with inclusive figures. */
#ifndef HARNESS_PROFILE_CALL_FIGURES_H
#define HARNESS_PROFILE_CALL_FIGURES_H

#include "profile/traffic.h"

call_row_list describe_calls(const struct profile_builder *builder);

#endif
