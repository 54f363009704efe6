/* The error of a float is its difference as a share of its size, or of the typical size of its
 * kind if that is more: a sum near zero has the error of its terms. */
#ifndef HARNESS_VERIFY_FLOAT_ERROR_H
#define HARNESS_VERIFY_FLOAT_ERROR_H

#include "common/arena.h"
#include "common/text.h"

enum { SCALE_SAMPLES = 512 };

/* Some values of one quantity, from all over its array. */
struct float_sample {
    double sizes[SCALE_SAMPLES];
    size_t count;
};

struct float_scale {
    struct word kind, field;
    double typical; /* the largest of the frames so far */
};

struct float_scales {
    LIST_OF(struct float_scale) known;
    struct arena arena;
};

size_t sampling_step(size_t count);
void add_to_sample(struct float_sample *sample, double value);

/* Returns the typical size of that quantity. */
double update_scale(struct float_scales *scales, const char *kind, const char *field,
                    struct float_sample *sample);

/* Of two whose bits differ. Those of equal floats are the least error that there can be. */
double float_error(double right, double wrong, double typical);

#endif
