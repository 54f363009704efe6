/* One pass of counters, summed over several threads. */
#ifndef HARNESS_CREW_COUNTERS_H
#define HARNESS_CREW_COUNTERS_H

#include "counters.h"
#include "crew.h"

struct crew_counters {
    struct perf_group groups[THREAD_LIMIT];
    size_t count;
};

/* For the first `threads` of the crew. */
bool crew_counters_open(struct crew_counters *counters, const struct counter_pass *pass,
                        const struct crew *crew, size_t threads);
void crew_counters_start(const struct crew_counters *counters);
void crew_counters_stop(const struct crew_counters *counters);

/* A sum is NAN if any thread's part is unknown. */
void crew_counters_close(struct crew_counters *counters, double sums[GROUP_LIMIT]);

#endif
