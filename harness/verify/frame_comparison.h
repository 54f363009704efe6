/* Compares what two variants showed after the same frame.
 *
 * The error of a float is its difference as a share of its size, or of the typical size of its
 * kind if that is more: a sum near zero has the error of its terms. */
#ifndef HARNESS_VERIFY_FRAME_COMPARISON_H
#define HARNESS_VERIFY_FRAME_COMPARISON_H

#include "common/arena.h"
#include "common/failure.h"
#include "workloads/observer.h"

enum { TRUSTED, SUSPECT, SIDES };

struct float_scale {
    struct word kind, field;
    double typical; /* the largest of the frames so far */
};

/* Set all but the scales and the arena, and free that when done. */
struct comparer {
    const char *trusted_name;
    const void *runs[SIDES]; /* which name the records */
    double notable_error;    /* a smaller one is named only if there is no other difference */
    LIST_OF(struct float_scale) scales;
    struct arena arena;
};

struct frame_difference {
    double error;         /* the largest; infinite if anything but finite floats differs */
    bool is_notable;      /* whether `first` is */
    struct failure first; /* empty if they are equal */
};

/* The observers have kept their records, which this sorts. */
struct frame_difference compare_frames(struct comparer *comparer, struct observer observers[SIDES]);

#endif
