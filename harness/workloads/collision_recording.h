/* A trace as the frames of `collision`, in which units keep their index while they stay. */
#ifndef HARNESS_COLLISION_RECORDING_H
#define HARNESS_COLLISION_RECORDING_H

#include "collision/collision.h"
#include "trace.h"

/* Each frame has the rows of the trace's frame, in another order. */
struct recording {
    struct cd_point *points;
    uint32_t *units;           /* indices into the trace's ids */
    struct cd_point low, high; /* around the positions, leaving out far outliers */
};

struct recording recording_make(const struct trace *trace);
void recording_free(struct recording *recording);

/* A frame that has over `most_pairs`, if that shows without finding them; otherwise NULL. */
const struct trace_frame *find_overcrowded(const struct trace *trace, float radius,
                                           double most_pairs);

/* The rows that rounding to a float may have moved by over a hundredth of the radius. */
size_t count_coarse_rows(const struct trace *trace, float radius);

#endif
