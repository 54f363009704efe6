#include "cache/line_sketch.h"

#include <math.h>

void sketch_merge(struct line_sketch *restrict sketch, const struct line_sketch *restrict other) {
    for (size_t i = 0; i < SKETCH_REGISTERS; i++) {
        sketch->ranks[i] = sketch->ranks[i] > other->ranks[i] ? sketch->ranks[i] : other->ranks[i];
    }
}

double sketch_estimate(const struct line_sketch *sketch) {
    const double registers = SKETCH_REGISTERS;
    uint16_t empty = 0;
    for (size_t i = 0; i < SKETCH_REGISTERS; i++) {
        empty += sketch->ranks[i] == 0;
    }
    /* With few lines, the empty registers tell more. */
    if (empty > SKETCH_REGISTERS / 20) {
        return registers * log(registers / empty);
    }
    uint64_t scaled_sum = 0;
    for (size_t i = 0; i < SKETCH_REGISTERS; i++) {
        scaled_sum += UINT64_C(1) << (48 - sketch->ranks[i]);
    }
    return 0.7213 / (1 + 1.079 / registers) * registers * registers /
           ldexp((double)scaled_sum, -48);
}
