/* The two kinds of thing that compare_frames compares, and how they report to it. */
#ifndef HARNESS_VERIFY_FRAME_PARTS_H
#define HARNESS_VERIFY_FRAME_PARTS_H

#include "verify/frame_comparison.h"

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
