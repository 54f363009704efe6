/* Follows a user's program until it ends or the chosen frames are done, and
 * makes a profile of what it did. */
#ifndef HARNESS_PROFILE_PROFILE_H
#define HARNESS_PROFILE_PROFILE_H

#include "base/os/profiled_program.h"
#include "cache/geometry.h"
#include "profile/frame_function.h"
#include "profile/models.h"
#include "results/results.h"

struct profiling {
    struct profiled_program program;
    const char *name; /* of the program */
    struct geometry geometry;
    const struct names *libraries; /* folders whose code is not the user's own */
    uint64_t first_frame, last_frame;
    bool has_chosen_frames;
    struct frame_function frame_function;
    const struct names *wanted_models; /* NULL if none at all is to be made */
    model_list models;
};

/* Reads the value of --frames, which may be NULL. */
bool choose_frames(struct profiling *profiling, const char *text, struct failure *failure);

/* The program must have been started. Adds the profile and its warnings to the results, or says
 * why there is none. The program may still be running, and is no longer traced. */
bool follow_program(struct profiling *profiling, struct results *results, struct failure *failure);

/* Or that it has not ended. */
void note_ending(struct profile_result *profile, const struct profiled_program *program,
                 struct arena *arena);

/* As a shell gives it. */
int status_of_program(const struct profiled_program *program);

#endif
