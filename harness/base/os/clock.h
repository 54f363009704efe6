/* Clocks for pacing the harness and for single frames. Samples are timed by the stopwatch. */
#ifndef HARNESS_BASE_OS_CLOCK_H
#define HARNESS_BASE_OS_CLOCK_H

#include "base/os/conventions.h"

#include <stdbool.h>
#include <stdint.h>

/* Windows's clocks of CPU time tick every 15.6 ms. There cpu_seconds is the wall clock, and what
 * other threads do cannot be seen: the functions below it give 0. */
static const bool has_cpu_clocks = !ON_WINDOWS;

double wall_seconds(void);
/* The same clock, with no rounding however long the system has been up. */
int64_t wall_nanoseconds(void);
/* Of the calling thread. */
double cpu_seconds(void);
/* Of all its process's other threads together, those that have ended too. */
double cpu_seconds_elsewhere(void);
/* On Linux: of all the threads of another process. */
double cpu_seconds_of_process(int process);

void sleep_seconds(double seconds);

/* How often the calling thread has given up its CPU to wait for something. */
long times_blocked(void);
/* Of all threads, so far. */
long count_page_faults(void);

#endif
