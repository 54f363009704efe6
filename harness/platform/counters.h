/* Which counters work here, in which groups, and why the others do not. */
#ifndef HARNESS_COUNTERS_H
#define HARNESS_COUNTERS_H

#include "perf_group.h"

struct counter_obstacle {
    const char *cause; /* NULL if the counter works */
    const char *cure;
};

/* Each group takes a pass of its own over the frames. */
struct counter_pass {
    enum counter counters[GROUP_LIMIT];
    struct counter_event events[GROUP_LIMIT];
    size_t count;
};

struct counter_plan {
    struct counter_event events[COUNTER_COUNT];
    struct counter_obstacle obstacles[COUNTER_COUNT];
    struct counter_pass passes[COUNTER_COUNT];
    size_t pass_count;
};

/* Tries the events on the calling thread, which must be on the CPU that they were chosen for. */
void counter_plan_make(struct counter_plan *plan, const struct counter_event events[COUNTER_COUNT]);

#endif
