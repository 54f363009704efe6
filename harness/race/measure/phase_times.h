/* How the time of a frame divides among the phases that it names. Reading the clock takes
 * time, so they are timed in frames of their own, apart from the samples. */
#ifndef HARNESS_RACE_MEASURE_PHASE_TIMES_H
#define HARNESS_RACE_MEASURE_PHASE_TIMES_H

#include "race/measure/sampler.h"
#include "results/results.h"

struct phase_times {
    struct word names[PHASE_LIMIT]; /* FIRST_PHASE, and then as they came */
    double shares[PHASE_LIMIT];
    size_t count;
};

/* In the measuring process. */
struct phase_times time_phases(struct instance *instance, const struct schedule *schedule);

/* Divides the entry's time by the median shares of some processes, if it named any phase. */
void record_phase_times(struct entry_result *result, const struct phase_times *times, size_t count,
                        struct arena *arena);

#endif
