/* Clocks for pacing the harness. Samples are timed by the stopwatch. */
#ifndef HARNESS_CLOCK_H
#define HARNESS_CLOCK_H

double wall_seconds(void);
/* Of the calling thread. */
double cpu_seconds(void);

#endif
