#include "base/os/counters.h"

#include <assert.h>

void counter_pass_add_up(const struct counter_pass *pass, const double event_counts[GROUP_LIMIT],
                         double counts[COUNTER_COUNT]) {
    for (size_t i = 0; i < pass->count; i++) {
        enum counter counter = pass->counters[i];
        bool continues = i > 0 && pass->counters[i - 1] == counter;
        counts[counter] = event_counts[i] + (continues ? counts[counter] : 0);
    }
}

bool team_counters_open(struct team_counters *counters, const struct counter_pass *pass,
                        const struct thread_team *team, size_t threads) {
    assert(threads <= team->count);
    for (counters->count = 0; counters->count < threads; counters->count++) {
        if (perf_group_open(&counters->groups[counters->count], pass->events, pass->count,
                            team->thread_ids[counters->count], -1) != 0) {
            double ignored[GROUP_LIMIT];
            team_counters_close(counters, ignored);
            return false;
        }
    }
    return true;
}

/* The calling thread starts last and stops first, so that it does not count this loop. */
void team_counters_start(const struct team_counters *counters) {
    for (size_t i = counters->count; i-- > 0;) {
        perf_group_start(&counters->groups[i]);
    }
}

void team_counters_stop(const struct team_counters *counters) {
    for (size_t i = 0; i < counters->count; i++) {
        perf_group_stop(&counters->groups[i]);
    }
}

void team_counters_close(struct team_counters *counters, double sums[GROUP_LIMIT]) {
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
