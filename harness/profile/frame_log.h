/* What each frame of a program took: its time if it was not traced, and its misses if it was. */
#ifndef HARNESS_PROFILE_FRAME_LOG_H
#define HARNESS_PROFILE_FRAME_LOG_H

#include "profile/traffic.h"

struct logged_frame {
    uint64_t number;
    double seconds, cpu_seconds; /* NAN unless it ran at its own speed */
    struct count_sums *counts;   /* NULL unless it is counted */
};

/* Set the first two, and leave the rest zero. */
struct frame_log {
    struct arena *arena;
    bool has_chosen_frames;
    LIST_OF(struct logged_frame) frames;
    LIST_OF(struct frame_window) counted;
    LIST_OF(struct count_sums *) spare_counts;
    uint64_t last_nanoseconds, last_cpu_nanoseconds;
    bool was_traced; /* the frame before */
    size_t span;     /* of the frames that one entry stands for, minus 1 */
    size_t pending;  /* of those frames that the last entry still has room for */
};

struct frame_ending {
    uint64_t number;
    uint64_t nanoseconds, cpu_nanoseconds; /* by the program's clocks */
    bool was_traced;
    const uint64_t *counts; /* COUNT_KINDS, or NULL unless it is counted */
};

void log_frame(struct frame_log *log, struct frame_ending ending);

bool has_timed_frames(const struct frame_log *log);

/* Adds the windows and the series. */
void describe_frames(struct profile_result *profile, const struct frame_log *log,
                     const struct profile_builder *builder);

#endif
