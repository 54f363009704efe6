/* Fixed loops that are timed beside the variants. They are the same in every build, so a change in
 * their time is one of the machine: its clock, a neighbour on the core, or one in the caches. */
#ifndef HARNESS_YARDSTICK_H
#define HARNESS_YARDSTICK_H

enum yardstick { YARDSTICK_CLOCK, YARDSTICK_CORE, YARDSTICK_MEMORY, YARDSTICK_COUNT };

extern const char *const yardstick_names[YARDSTICK_COUNT];

/* Call it before forking, so that all processes share the memory that is read. */
void yardsticks_prepare(void);

/* In nanoseconds for each step. */
void yardsticks_time(double ns[YARDSTICK_COUNT]);

#endif
