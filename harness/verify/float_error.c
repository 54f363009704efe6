#include "verify/float_error.h"

#include "common/storage.h"
#include "stats/statistics.h"

#include <math.h>

size_t sampling_step(size_t count) {
    return divide_up(size_max(count, 1), SCALE_SAMPLES) | 1;
}

void add_to_sample(struct float_sample *sample, double value) {
    if (isfinite(value)) {
        sample->sizes[sample->count++] = fabs(value);
    }
}

/* The median of the distinct sizes, so that a marker such as FLT_MAX counts once. */
double update_scale(struct float_scales *scales, const char *kind, const char *field,
                    struct float_sample *sample) {
    qsort(sample->sizes, sample->count, sizeof *sample->sizes, compare_doubles);
    size_t distinct = 0;
    for (size_t i = 0; i < sample->count; i++) {
        if (distinct == 0 || sample->sizes[i] != sample->sizes[distinct - 1]) {
            sample->sizes[distinct++] = sample->sizes[i];
        }
    }
    double typical = distinct > 0 ? sample->sizes[(distinct - 1) / 2] : 0;
    FOR_EACH(scale, scales->known) {
        if (text_equal(scale->kind.text, kind) && text_equal(scale->field.text, field)) {
            return scale->typical = fmax(scale->typical, typical);
        }
    }
    *LIST_APPEND(&scales->arena, scales->known) =
        (struct float_scale){word_from(kind), word_from(field), typical};
    return typical;
}

double float_error(double right, double wrong, double typical) {
    const double least = 1e-300;
    if (right == wrong || (isnan(right) && isnan(wrong))) {
        return least;
    }
    double error = fabs(right - wrong) / fmax(fmax(fabs(right), fabs(wrong)), typical);
    return isfinite(error) ? fmax(error, least) : INFINITY;
}
