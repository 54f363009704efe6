/* Takes a program's events from the rings of its threads, and hands them to the simulator.
 *
 * Threads take turns of TURN_EVENTS, as if each had a core and all ran at one speed. A thread that
 * has paused may have waited for another, so it goes on only once the others have caught up. */
#ifndef HARNESS_PROFILE_EVENT_READER_H
#define HARNESS_PROFILE_EVENT_READER_H

#include "platform/profiled_program.h"
#include "profile/simulator.h"

enum { ZONE_LIMIT = 256 };

/* Until the program has ended. The frame that is then under way is left open. If the program goes
 * on for a while after the last frame that is traced, `on_overtime` is called once. */
void read_events(struct simulator *simulator, struct profiled_program *program,
                 void (*on_overtime)(void));

#endif
