/* Perf counters: which work here and why the others do not, and reading them for one thread or
 * several. */
#ifndef HARNESS_BASE_OS_COUNTERS_H
#define HARNESS_BASE_OS_COUNTERS_H

#include "base/os/counter_events.h"
#include "base/os/threads.h"

/* --- A few perf events that count together, in user space, for one thread and those that it
 * starts. */

/* Cores have at least four counters, and the NMI watchdog may hold one. */
enum { GROUP_LIMIT = 3 };

struct perf_reading {
    uint64_t count;
    uint64_t enabled_ns, running_ns;
};

struct perf_group {
    int descriptors[GROUP_LIMIT];
    struct perf_reading taken[GROUP_LIMIT];
    size_t count;
};

/* Opens the events stopped, for a thread or the calling one (0), on one CPU or on any (-1). Returns
 * 0 or errno. */
int perf_group_open(struct perf_group *group, const struct counter_event *events, size_t count,
                    int thread, int cpu);
void perf_group_start(const struct perf_group *group);
void perf_group_stop(const struct perf_group *group);

/* What each event counted since the last call, scaled up if it had a counter for only part of the
 * time, and NAN if it never had one. */
void perf_group_take(struct perf_group *group, double *counts);
void perf_group_close(struct perf_group *group);

/* --- Which counters work here, in which groups, and why the others do not. */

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
    COUNTER_NOT_ON_WINDOWS,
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

/* --- One pass of counters, summed over several threads. */

struct team_counters {
    struct perf_group groups[THREAD_LIMIT];
    size_t count;
};

/* For the first `threads` of the team. */
bool team_counters_open(struct team_counters *counters, const struct counter_pass *pass,
                        const struct thread_team *team, size_t threads);
void team_counters_start(const struct team_counters *counters);
void team_counters_stop(const struct team_counters *counters);

/* A sum is NAN if any thread's part is unknown. */
void team_counters_close(struct team_counters *counters, double sums[GROUP_LIMIT]);

#endif
