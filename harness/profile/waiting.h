/* Waits for a profiled program, and tells the user why when that may not be plain. */
#ifndef HARNESS_PROFILE_WAITING_H
#define HARNESS_PROFILE_WAITING_H

#include "base/os/profiled_program.h"

/* Does not wait. It must be called often for as long as the program runs. */
void attend_to_program(struct profiled_program *program);

void wait_for_program(struct profiled_program *program);

#endif
