/* Compares what two variants showed after the same frame. */
#ifndef HARNESS_VERIFY_FRAME_COMPARISON_H
#define HARNESS_VERIFY_FRAME_COMPARISON_H

#include "verify/comparer.h"

/* The observers have kept their records, which this sorts. */
struct frame_difference compare_frames(struct comparer *comparer, struct observer observers[SIDES]);

#endif
