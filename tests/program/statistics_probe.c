/* Prints the median and the mean's interval of its arguments, for comparison with SciPy. */
#include "base/statistics.h"
#include "base/storage.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    size_t count = (size_t)argc - 1;
    double *values = must_allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = strtod(argv[i + 1], NULL);
    }
    struct interval mean = mean_interval(values, count, 0.95);
    printf("%.17g %.17g %.17g %.17g\n", median(values, count), mean.estimate, mean.low, mean.high);
    free(values);
    return 0;
}
