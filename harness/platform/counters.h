/* Which counters work here, in which groups, and why the others do not. */
#ifndef HARNESS_PLATFORM_COUNTERS_H
#define HARNESS_PLATFORM_COUNTERS_H

#include "platform/perf_group.h"

enum counter_error {
    COUNTER_WORKS,
    COUNTER_NO_PMU,
    COUNTER_NO_EVENT,
    COUNTER_PARANOID,
    COUNTER_DENIED,
    COUNTER_FILTERED,
    COUNTER_NO_SYSTEM_CALL,
    COUNTER_NEVER_SCHEDULED,
    COUNTER_DEAD_PMU,
    COUNTER_NO_RESOURCES,
    COUNTER_STAYS_ZERO,
    COUNTER_NOT_ON_E_CORES,
};

/* Worded here, since the words are those of the operating system. */
const char *counter_error_cause(enum counter_error error);
const char *counter_error_cure(enum counter_error error);

/* Each group takes a pass of its own over the frames. A counter may be the sum of several events.
 */
struct counter_pass {
    enum counter counters[GROUP_LIMIT];
    struct counter_event events[GROUP_LIMIT];
    size_t count;
};

struct counter_plan {
    struct counter_event events[COUNTER_COUNT];
    enum counter_error errors[COUNTER_COUNT];
    struct counter_pass passes[COUNTER_COUNT];
    size_t pass_count;
};

/* Sets those of `counts` that the pass has, from what each of its events counted. */
void counter_pass_add_up(const struct counter_pass *pass, const double event_counts[GROUP_LIMIT],
                         double counts[COUNTER_COUNT]);

/* Tries the events on the calling thread, which must be on the CPU that they were chosen for. */
void counter_plan_make(struct counter_plan *plan, const struct counter_event events[COUNTER_COUNT]);

#endif
