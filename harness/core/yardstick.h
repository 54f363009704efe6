/* Fixed loops that are timed beside the variants. They are the same in every build, so a change in
 * their time is one of the machine: its clock, a neighbour on the core, or one in the caches. */
#ifndef HARNESS_YARDSTICK_H
#define HARNESS_YARDSTICK_H

#include <stdint.h>

struct yardstick {
    const char *name;
    uint64_t (*run)(uint64_t value);
    double weight; /* the most that variants follow its change, as seen on shared machines */
};

enum { YARDSTICK_COUNT = 3 };

extern const struct yardstick yardsticks[YARDSTICK_COUNT];

/* Call it before forking, so that all processes share the memory that is read. */
void yardsticks_prepare(void);

/* In nanoseconds for one run of each loop, or NAN. It spoils the caches. */
void yardsticks_time(double ns[YARDSTICK_COUNT]);

#endif
