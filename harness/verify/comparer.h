/* The state of a comparison of two variants, which both kinds of answer report to. */
#ifndef HARNESS_VERIFY_COMPARER_H
#define HARNESS_VERIFY_COMPARER_H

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

void compare_all_records(struct frame_comparison *comparison); /* of the built-in patterns */
void compare_all_answers(struct frame_comparison *comparison); /* of a user's cases */

#endif
