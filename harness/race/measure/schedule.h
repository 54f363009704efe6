/* Chooses how many frames an entry's samples have, and how many of them a process takes. Close
 * rivals get one schedule, since a longer sample or an extra round finds the caches warmer. */
#ifndef HARNESS_RACE_MEASURE_SCHEDULE_H
#define HARNESS_RACE_MEASURE_SCHEDULE_H

#include "race/measure/sampler.h"

/* What the preset allows one entry in one process. */
struct sampling_limits {
    double warm_up_seconds, entry_seconds;
    size_t rounds;
    /* The entries push each other out of the last cache, so each takes all its samples in one turn.
     */
    bool has_long_turns;
    double settling_effort; /* a multiple of the usual frames and time before such a turn */
};

struct frame_cost {
    double timed, in_all; /* seconds */
    size_t most_frames;   /* that it should play in a process, as far as samples of one allow */
};

/* Plays a few frames, unless verification showed that they are slow. */
struct frame_cost find_frame_cost(struct instance *instance, const struct resource_usage *usage,
                                  size_t most_frames, struct elapsed empty_lap);

/* A schedule for each cost. Samples are whole multiples of `cycle` frames. */
void choose_schedules(const struct frame_cost *costs, size_t count, size_t cycle,
                      const struct sampling_limits *limits, struct schedule *schedules);

/* The fewest frames that give a true time, for an entry whose frames are slow and that verification
 * showed far behind the `fastest`. For any other, no schedule. */
struct schedule schedule_if_far_behind(const struct trial *trial,
                                       const struct resource_usage *usage, double fastest_seconds,
                                       const struct sampling_limits *limits);

size_t rounds_for(const struct schedule *schedule, const struct sampling_limits *limits);

#endif
