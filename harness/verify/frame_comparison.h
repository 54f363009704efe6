/* Compares what two variants showed after the same frame. */
#ifndef HARNESS_VERIFY_FRAME_COMPARISON_H
#define HARNESS_VERIFY_FRAME_COMPARISON_H

#include "common/failure.h"
#include "verify/float_error.h"
#include "workloads/observer.h"

enum { TRUSTED, SUSPECT, SIDES };

/* Set all but the scales. */
struct comparer {
    const char *trusted_name;
    const void *runs[SIDES]; /* which name the records */
    double notable_error;    /* a smaller one is named only if there is no other difference */
    struct float_scales scales;
};

struct frame_difference {
    double error;         /* the largest; infinite if anything but finite floats differs */
    bool is_notable;      /* whether `first` is */
    struct failure first; /* empty if they are equal */
};

/* The observers have kept their records, which this sorts. */
struct frame_difference compare_frames(struct comparer *comparer, struct observer observers[SIDES]);

#endif
