/* Fixed loops that are timed beside the variants. They are the same in every build, so a change in
 * their time is one of the machine: its clock, a neighbour on the core, or one in the caches. */
#ifndef HARNESS_RACE_MEASURE_CALIBRATION_H
#define HARNESS_RACE_MEASURE_CALIBRATION_H

#include "results/results.h"

/* In nanoseconds for one run of each loop, or NAN. It spoils the caches. */
void calibration_time(double ns[CALIBRATION_LOOPS]);

#endif
