/* Only a driver, or an administrator's event trace, can read the counters on Windows. */
#include "base/os/counters.h"

#include <errno.h>

void choose_counter_events(const struct counter_target *target,
                           struct counter_event events[COUNTER_COUNT]) {
    (void)target;
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        events[i] = (struct counter_event){{0}};
    }
}

void counter_plan_make(struct counter_plan *plan,
                       const struct counter_event events[COUNTER_COUNT]) {
    (void)events;
    *plan = (struct counter_plan){0};
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        plan->errors[i] = COUNTER_NOT_ON_WINDOWS;
    }
}

const char *counter_error_cause(enum counter_error error) {
    (void)error;
    return "cacheduel reads no counters on Windows";
}

const char *counter_error_cure(enum counter_error error) {
    (void)error;
    return "take the simulated misses of `cacheduel analyze`, or run on Linux";
}

/* The plan has no passes, so no group is ever open. */

int perf_group_open(struct perf_group *group, const struct counter_event *events, size_t count,
                    int thread, int cpu) {
    (void)group, (void)events, (void)count, (void)thread, (void)cpu;
    return ENOSYS;
}

void perf_group_start(const struct perf_group *group) {
    (void)group;
}

void perf_group_stop(const struct perf_group *group) {
    (void)group;
}

// NOLINTNEXTLINE(readability-non-const-parameter): Linux's writes through it
void perf_group_take(struct perf_group *group, double *counts) {
    (void)group, (void)counts;
}

void perf_group_close(struct perf_group *group) {
    (void)group;
}
