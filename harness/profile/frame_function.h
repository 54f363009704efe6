/* Finds the function of --frame-function in each module as it is loaded, so that the module can
 * make each call of it end a frame. */
#ifndef HARNESS_PROFILE_FRAME_FUNCTION_H
#define HARNESS_PROFILE_FRAME_FUNCTION_H

#include "base/os/profiled_program.h"

/* Set `name`, which is NULL if the program has marks, and leave the rest zero. */
struct frame_function {
    const char *name;
    struct sentence symbol; /* that was found, or empty */
    bool is_untraced;       /* code that is not traced has one of that name */
    struct failure fault;   /* that no later module can mend, or empty */
    double first_question;  /* in wall seconds, or 0 */
    bool has_told_of_delay;
};

/* Answers the modules that wait. If no frame comes, it tells the user why that may be. */
void serve_frame_function(struct frame_function *function, struct process_roster *roster);

/* For a program in which it has ended no frame. */
struct sentence explain_lack_of_frames(const struct frame_function *function);

#endif
