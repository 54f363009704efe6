/* Takes a program's events from the rings of its threads, and hands them to the simulator.
 *
 * Threads take turns of TURN_EVENTS, as if each had a core and all ran at one speed. A thread that
 * has paused may have waited for another, so it goes on only once the others have caught up. */
#ifndef HARNESS_PROFILE_EVENT_READER_H
#define HARNESS_PROFILE_EVENT_READER_H

#include "base/os/profiled_program.h"
#include "profile/simulator.h"

enum { ZONE_LIMIT = 256 };

/* Until the program has ended. The frame that is then under way is left open. Where the user may be
 * waiting for that end, it says how to bring it about. */
void read_events(struct simulator *simulator, struct profiled_program *program);

#endif
