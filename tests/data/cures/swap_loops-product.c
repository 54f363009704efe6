#include "frames.h"

enum { INPUTS = 2500, OUTPUTS = 700 };

static uint32_t weights[INPUTS][OUTPUTS], inputs[INPUTS], outputs[OUTPUTS];

static void set_up(void) {
    for (size_t i = 0; i < (size_t)INPUTS * OUTPUTS; i++) {
        weights[i / OUTPUTS][i % OUTPUTS] = inputs[i / OUTPUTS] = (uint32_t)mix(i);
    }
}

static uint64_t frame(void) {
#ifdef CURED
    for (size_t in = 0; in < INPUTS; in++) {
        for (size_t out = 0; out < OUTPUTS; out++) {
            outputs[out] += inputs[in] * weights[in][out];
        }
    }
#else
    for (size_t out = 0; out < OUTPUTS; out++) {
        for (size_t in = 0; in < INPUTS; in++) {
            outputs[out] += inputs[in] * weights[in][out];
        }
    }
#endif
    return outputs[outputs[0] % OUTPUTS];
}
