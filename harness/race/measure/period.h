/* Finds work that comes only in some frames, such as housekeeping in every 60th. */
#ifndef HARNESS_RACE_MEASURE_PERIOD_H
#define HARNESS_RACE_MEASURE_PERIOD_H

#include <stddef.h>

enum { LONGEST_PERIOD = 128 };

/* From the times of frames in a row: by how much each stands out, as a share of a usual frame. That
 * is 0 for most. */
void find_excess(const double *times, size_t count, double *excess);

/* A number of frames, in multiples of `step`, that costs about the same wherever it starts: `usual`
 * if that will do, and otherwise its least multiple of the period. */
size_t even_sample_length(const double *excess, size_t count, size_t usual, size_t step);

#endif
