#include "base/statistics.h"

#include "base/random.h"
#include "base/storage.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#define RIGHT_ANGLE 1.57079632679489661923

int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(const double *values, size_t count) {
    assert(count > 0);
    double *sorted = must_copy(values, count, sizeof *values);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    double middle = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    free(sorted);
    return middle;
}

/* The chance of |T| < sqrt(degrees) * tan(angle), which is a finite series for whole degrees. */
static double central_probability(double angle, size_t degrees) {
    bool odd = degrees % 2;
    double term = odd ? cos(angle) : 1;
    double sum = 0;
    for (size_t power = odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cos(angle) * cos(angle) * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / RIGHT_ANGLE : sin(angle) * sum;
}

double student_t(double confidence, size_t degrees_of_freedom) {
    assert(confidence > 0 && confidence < 1 && degrees_of_freedom > 0);
    double low = 0;
    double high = RIGHT_ANGLE;
    for (int i = 0; i < 44; i++) {
        double angle = (low + high) / 2;
        *(central_probability(angle, degrees_of_freedom) < confidence ? &low : &high) = angle;
    }
    return sqrt((double)degrees_of_freedom) * tan(high);
}

double mean_of(const double *values, size_t count) {
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        mean += values[i] / (double)count;
    }
    return mean;
}

double variance_of(const double *values, size_t count) {
    assert(count >= 2);
    double mean = mean_of(values, count);
    double variance = 0;
    for (size_t i = 0; i < count; i++) {
        variance += (values[i] - mean) * (values[i] - mean) / (double)(count - 1);
    }
    return variance;
}

/* By how much the variance of a mean grows if each value resembles the last, as it does while the
 * machine stays in one state. It takes them for a first-order autoregressive series. */
static double inflation_by_drift(const double *values, size_t count) {
    double mean = mean_of(values, count);
    double covariance = 0;
    for (size_t i = 1; i < count; i++) {
        covariance += (values[i] - mean) * (values[i - 1] - mean) / (double)(count - 1);
    }
    double correlation = covariance > 0 ? covariance / variance_of(values, count) : 0;
    return (1 + correlation) / (1 - correlation);
}

struct interval mean_interval(const double *values, size_t count, double confidence) {
    double mean = mean_of(values, count);
    double margin =
        student_t(confidence, count - 1) *
        sqrt(inflation_by_drift(values, count) * variance_of(values, count) / (double)count);
    return (struct interval){mean, mean - margin, mean + margin};
}

void balanced_order(uint64_t seed, size_t turn, size_t count, size_t *order) {
    struct random random = {digest_word(seed, turn / (2 * count))};
    uint32_t *names = must_allocate(count, sizeof *names);
    random_permutation(&random, names, count);
    for (size_t place = 0; place < count; place++) {
        size_t zigzag = place % 2 ? (place + 1) / 2 : count - place / 2;
        order[turn % 2 ? count - 1 - place : place] = names[(turn / 2 + zigzag) % count];
    }
    free(names);
}
