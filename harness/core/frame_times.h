/* Frames timed one by one, so that a rehash or a compaction shows. */
#ifndef HARNESS_FRAME_TIMES_H
#define HARNESS_FRAME_TIMES_H

#include "player.h"

/* The same frames are played in several takes, each in its own process. A frame's time comes from
 * its quickest take, which keeps what the code does and drops the interrupts. */
enum { TAKES = 3, MOST_SINGLE_FRAMES = 1000, FRAMES_FOR_A_MEDIAN = 10, FRAMES_FOR_P99 = 100 };

/* The most frames in a take. A trace is taken whole, however long it is. */
static inline size_t longest_take(const struct trial *trial) {
    return size_max(MOST_SINGLE_FRAMES, trial_cycle(trial));
}

/* NAN where there are too few frames. */
struct frame_times {
    size_t frames;
    double p50, p99, max;
};

/* How many frames a take has, if one costs `frame_seconds` and a take may cost `seconds`. */
size_t frames_in_a_take(const struct arena *arena, double frame_seconds, double seconds);

void time_frames_singly(struct player *player, size_t warm_up_frames, size_t frames, double *ns);

/* `takes` holds one after the other. */
struct frame_times summarize_takes(const double *takes, size_t frames);

#endif
