/* A recording as the frames of `collision`, in which units keep their index while they stay. */
#ifndef HARNESS_WORKLOADS_COLLISION_RECORDED_H
#define HARNESS_WORKLOADS_COLLISION_RECORDED_H

#include "collision/collision.h"
#include "input/recording.h"

/* Each frame has the rows of the recording's frame, in another order. */
struct recorded_points {
    struct cd_point *points;
    uint32_t *units;           /* indices into the recording's ids */
    struct cd_point low, high; /* around the positions, leaving out far outliers */
};

struct recorded_points recorded_points_make(const struct recording *recording);
void recorded_points_free(struct recorded_points *recorded_points);

/* A frame that has over `most_pairs`, if that shows without finding them; otherwise NULL. */
const struct recording_frame *find_overcrowded(const struct recording *recording, float radius,
                                               double most_pairs);

#endif
