/* Google Benchmark as a stopwatch for C: it runs and times one sample at a time. */
#ifndef HARNESS_RACE_MACHINE_STOPWATCH_H
#define HARNESS_RACE_MACHINE_STOPWATCH_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct stopwatch;

struct elapsed {
    double wall_ns;
    double cpu_ns; /* as cpu_seconds counts it */
};

/* Runs `body` once with the stopwatch going. False if Google Benchmark did anything else. */
bool stopwatch_time(void (*body)(struct stopwatch *stopwatch, void *context), void *context,
                    struct elapsed *elapsed);

void stopwatch_pause(struct stopwatch *stopwatch);
void stopwatch_resume(struct stopwatch *stopwatch);

/* Whether Google Benchmark runs. */
bool stopwatch_start_up(void);

#ifdef __cplusplus
}
#endif

#endif
