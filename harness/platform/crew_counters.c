#include "crew_counters.h"

bool crew_counters_open(struct crew_counters *counters, const struct counter_pass *pass,
                        const struct crew *crew, size_t threads) {
    for (counters->count = 0; counters->count < threads; counters->count++) {
        if (perf_group_open(&counters->groups[counters->count], pass->events, pass->count,
                            crew->thread_ids[counters->count], -1) != 0) {
            double ignored[GROUP_LIMIT];
            crew_counters_close(counters, ignored);
            return false;
        }
    }
    return true;
}

/* The calling thread starts last and stops first, so that it does not count this loop. */
void crew_counters_start(const struct crew_counters *counters) {
    for (size_t i = counters->count; i-- > 0;) {
        perf_group_start(&counters->groups[i]);
    }
}

void crew_counters_stop(const struct crew_counters *counters) {
    for (size_t i = 0; i < counters->count; i++) {
        perf_group_stop(&counters->groups[i]);
    }
}

void crew_counters_close(struct crew_counters *counters, double sums[GROUP_LIMIT]) {
    for (size_t event = 0; event < GROUP_LIMIT; event++) {
        sums[event] = 0;
    }
    while (counters->count > 0) {
        struct perf_group *group = &counters->groups[--counters->count];
        double counts[GROUP_LIMIT] = {0};
        perf_group_take(group, counts);
        for (size_t event = 0; event < GROUP_LIMIT; event++) {
            sums[event] += counts[event];
        }
        perf_group_close(group);
    }
}
