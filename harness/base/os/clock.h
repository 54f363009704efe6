/* Clocks for pacing the harness and for single frames. Samples are timed by the stopwatch. */
#ifndef HARNESS_BASE_OS_CLOCK_H
#define HARNESS_BASE_OS_CLOCK_H

#include <stdint.h>

double wall_seconds(void);
/* The same clock, with no rounding however long the system has been up. */
int64_t wall_nanoseconds(void);
/* Of the calling thread. */
double cpu_seconds(void);
/* Of all its process's other threads together, those that have ended too. */
double cpu_seconds_elsewhere(void);
/* Of all the threads of another process. */
double cpu_seconds_of_process(int process);

void sleep_seconds(double seconds);

/* How often the calling thread has given up its CPU to wait for something. */
long times_blocked(void);
/* Of all threads, so far. */
long count_page_faults(void);

#endif
