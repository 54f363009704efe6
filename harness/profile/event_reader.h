/* Takes a program's events from the rings of its threads, and hands them on to be charged.
 *
 * Threads take short turns, as if each had a core and all ran at one speed. A thread that
 * has paused may have waited for another, so it goes on only once the others have caught up. */
#ifndef HARNESS_PROFILE_EVENT_READER_H
#define HARNESS_PROFILE_EVENT_READER_H

#include "base/os/profiled_program.h"
#include "profile/frame_function.h"
#include "profile/frame_log.h"
#include "profile/time_samples.h"

/* Of one process: until another is followed, the program has ended, or the
 * chosen frames are done and its time has been sampled. The frame that is then under way is left
 * open. */
void read_events(struct attribution *attribution, struct profiled_program *program,
                 uint32_t process, struct time_samples *samples, struct frame_log *frames,
                 struct frame_function *frame_function);

#endif
