#include "race/measure/period.h"

#include "base/statistics.h"
#include "base/storage.h"

#include <math.h>
#include <stdlib.h>

/* A frame stands out if it is this far above its neighbours, or this far above most frames. The
 * machine's own speed changes by less than the second, and seldom from one frame to the next. */
#define ABOVE_NEIGHBOURS 1.15
#define ABOVE_MOST 2.0
/* Of the whole time. Less than this cannot make a winner. */
#define NEGLIGIBLE_SHARE 0.02
/* Runs of a period differ by no more than the first, and samples may differ by the second. */
#define SPREAD_OF_A_PERIOD 0.05
#define TOLERATED_SPREAD 0.2

enum { NEIGHBOURS = 9 };

/* Their lower quartile, so that even work in every other frame stands out. */
static double level_around(const double *times, size_t count, size_t frame) {
    size_t width = size_min(NEIGHBOURS, count);
    size_t first = size_min(frame - size_min(frame, width / 2), count - width);
    double near[NEIGHBOURS];
    for (size_t i = 0; i < width; i++) {
        near[i] = times[first + i];
    }
    qsort(near, width, sizeof *near, compare_doubles);
    return near[width / 4];
}

void find_excess(const double *times, size_t count, double *excess) {
    double usual = median(times, count);
    for (size_t i = 0; i < count; i++) {
        double around = level_around(times, count, i);
        double level = times[i] > ABOVE_MOST * usual ? fmin(usual, around) : around;
        excess[i] = times[i] > ABOVE_NEIGHBOURS * level ? times[i] / level - 1 : 0;
    }
}

/* Between the dearest and the cheapest run of `length` frames, over their mean.
 * `sums` is the running sum of the excess. */
static double spread_of_runs(const double *sums, size_t count, size_t length) {
    double least = INFINITY;
    double most = 0;
    for (size_t first = 0; first + length <= count; first++) {
        least = fmin(least, sums[first + length] - sums[first]);
        most = fmax(most, sums[first + length] - sums[first]);
    }
    return (most - least) / ((double)length * (1 + sums[count] / (double)count));
}

/* The shortest run that is even or, where the work comes at random, the most even one. */
static size_t find_period(const double *sums, size_t count, size_t step) {
    size_t period = step;
    double least = INFINITY;
    for (size_t length = step;
         least > SPREAD_OF_A_PERIOD && length <= size_min(count, LONGEST_PERIOD); length += step) {
        double spread = spread_of_runs(sums, count, length);
        if (spread < least) {
            least = spread;
            period = length;
        }
    }
    return period;
}

size_t even_sample_length(const double *excess, size_t count, size_t usual, size_t step) {
    double *sums = must_allocate(count + 1, sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        sums[i + 1] = sums[i] + excess[i];
    }
    size_t length = usual;
    /* A longer sample is out by no more work than one of half the frames, but has more to hide it.
     */
    size_t measurable = size_min(usual, size_max(count / 2, 1));
    if (sums[count] > NEGLIGIBLE_SHARE * (double)count) {
        double spread =
            spread_of_runs(sums, count, measurable) * (double)measurable / (double)usual;
        size_t period = spread > TOLERATED_SPREAD ? find_period(sums, count, step) : 1;
        length = round_up(usual, size_max(period, 1));
    }
    free(sums);
    return length;
}
