/* What a profile says of its frames: which were traced, how long they take, and which are heavy. */
#ifndef HARNESS_PROFILE_FRAME_WORDS_H
#define HARNESS_PROFILE_FRAME_WORDS_H

#include "base/text.h"
#include "results/profile_results.h"

/* From these, a frame stands out among the others. NAN if no frame has that figure. */
double least_heavy_misses(const struct frame_series *series);
double least_heavy_seconds(const struct profile_result *profile);

/* Whether a notable share of the time goes to frames that are far heavier than the traced ones. */
bool leaves_out_heavy_frames(const struct profile_result *profile);

/* As in "frames 1 to 16 and 64 to 79". The profile must have frames. */
struct sentence name_counted_frames(const struct profile_result *profile);

/* How much of the time goes to waiting for memory. It is empty for a profile from release 1. */
struct sentence describe_waiting(const struct profile_result *profile);

/* A sentence for the traced frames that stand out, and one for the others; or fewer. */
text_list describe_heavy_frames(const struct profile_result *profile, struct arena *arena);

#endif
