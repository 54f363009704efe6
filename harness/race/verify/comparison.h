/* Compares what two variants showed after the same frame. */
#ifndef HARNESS_RACE_VERIFY_COMPARISON_H
#define HARNESS_RACE_VERIFY_COMPARISON_H

#include "base/arena.h"
#include "base/failure.h"
#include "base/text.h"
#include "patterns/observer.h"

/* --- The error of a float is its difference as a share of its size, or of the typical size of its
 * kind if that is more: a sum near zero has the error of its terms. */

enum { SCALE_SAMPLES = 512 };

/* Some values of one quantity, from all over its array. */
struct float_sample {
    double sizes[SCALE_SAMPLES];
    size_t count;
};

struct float_scale {
    struct word kind, field;
    double typical; /* the largest of the frames so far */
};

struct float_scales {
    LIST_OF(struct float_scale) known;
    struct arena arena;
};

/* --- The state of a comparison of two variants, which both kinds of answer report to. */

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

struct frame_comparison {
    struct comparer *comparer;
    struct observer *observers;
    struct frame_difference difference;
};

/* Returns whether the caller should word this one. */
bool note_error(struct frame_comparison *comparison, double error);

#define NOTE(comparison, error, ...)                                                               \
    (note_error(comparison, error)                                                                 \
         ? describe_failure(&(comparison)->difference.first, __VA_ARGS__)                          \
         : (void)0)

/* The observers have kept their records, which this sorts. */
struct frame_difference compare_frames(struct comparer *comparer, struct observer observers[SIDES]);

#endif
