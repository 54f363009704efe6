/* The little statistics that a verdict needs. */
#ifndef HARNESS_BASE_STATISTICS_H
#define HARNESS_BASE_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

struct interval {
    double estimate, low, high;
};

/* For qsort. */
int compare_doubles(const void *left, const void *right);

/* Of at least one value. */
double median(const double *values, size_t count);

/* The t for which Student's distribution has `confidence` between -t and t. */
double student_t(double confidence, size_t degrees_of_freedom);

double mean_of(const double *values, size_t count);

/* Of a sample of at least two values. */
double variance_of(const double *values, size_t count);

/* The mean of at least two values, with its t-interval. That is widened as far as each value
 * resembles the one before. */
struct interval mean_interval(const double *values, size_t count, double confidence);

/* A random order of `count` things for one turn of many. Over each 2 * count turns, every thing
 * stands in every place and follows every other equally often (a Williams design), and each odd
 * turn is the reverse of the one before. */
void balanced_order(uint64_t seed, size_t turn, size_t count, size_t *order);

#endif
