/* What makes the pairs of a recording doubtful. Each gives a warning, or an empty message. */
#ifndef HARNESS_WORKLOADS_COLLISION_RECORDING_DOUBTS_H
#define HARNESS_WORKLOADS_COLLISION_RECORDING_DOUBTS_H

#include "input/recording.h"

/* Whether x and y are the plane in which the units move. */
struct message doubt_axes(const struct recording *recording, float radius);

/* Whether the radius suits the positions' scale. */
struct message doubt_radius(const struct recording *recording, float radius);

#endif
