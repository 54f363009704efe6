#include "plan/bisection.h"

#include <math.h>
#include <stdlib.h>

static bool counts_in_whole_numbers(const struct workload *workload, const char *parameter) {
    return text_equal(parameter, "n") ||
           parameter_at(workload, parameter_index(workload, parameter))->type == PARAMETER_INTEGER;
}

double middle_of(struct bracket gap, const struct workload *workload, const char *parameter) {
    bool whole = counts_in_whole_numbers(workload, parameter);
    double middle = gap.high / sqrt(width_of(gap));
    for (int digits = 1; digits <= 4; digits++) {
        double value = strtod(format_word("%.*g", digits, middle).text, NULL);
        value = whole ? round(value) : value;
        value = text_equal(parameter, "n") ? (double)nearest_size(workload, (size_t)value) : value;
        bool near = fabs(log(value / middle)) < log(width_of(gap)) / 6 || digits == 4;
        if (near && value > gap.low && value < gap.high) {
            return value;
        }
    }
    return NAN;
}
