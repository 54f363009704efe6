/* A recording as the frames of `collision`, and what makes its pairs doubtful. */
#ifndef HARNESS_PATTERNS_COLLISION_RECORDED_H
#define HARNESS_PATTERNS_COLLISION_RECORDED_H

#include "collision/collision.h"
#include "patterns/trace/recording.h"

/* --- A recording as the frames of `collision`, in which units keep their index while they stay. */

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

/* Refuses a recording in which either y or z could be the height, unless the user has chosen. */
bool check_ground_plane(const struct recording *recording, float radius, struct failure *failure);

/* Each gives a warning, or an empty message: that the units are on one line, and that the radius
 * does not suit the positions' scale. */
struct sentence doubt_axes(const struct recording *recording);
struct sentence doubt_radius(const struct recording *recording, float radius);

#endif
