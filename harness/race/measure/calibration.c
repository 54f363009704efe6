/* Changing a loop here makes older results files incomparable: give it a new name instead, in
 * results/format.c. */
#include "race/measure/calibration.h"

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/statistics.h"

#include <math.h>

enum { TRIES = 5, LINE = 64, SMALL = 16 << 10, LARGE = 8 << 20 };

typedef float lanes __attribute__((vector_size(16)));

/* So that no compiler folds or vectorises the steps. */
#define OPAQUE(value) __asm__ volatile("" : "+r"(value))

static const char *zeros; /* LARGE of them */

/* Each multiplication waits for the last, which leaves most of the core to a neighbour. */
static uint64_t multiply_in_a_chain(uint64_t value) {
    for (size_t i = 0; i < 20000; i++) {
        value *= value;
        OPAQUE(value);
    }
    return value;
}

/* Loads, additions and stores in L1, which take all of the core that they can get. */
static uint64_t update_floats(uint64_t value) {
    lanes floats[SMALL / sizeof(lanes)] = {{0}};
    for (size_t pass = 0; pass < 100; pass++) {
#pragma GCC unroll 8
        for (size_t i = 0; i < SMALL / sizeof(lanes); i++) {
            floats[i] = floats[i] * 0.5f + 1;
        }
        __asm__ volatile("" : : "r"(floats) : "memory");
    }
    return value;
}

/* From the last cache, as far as others leave room in it. */
static uint64_t read_lines(uint64_t value) {
#pragma GCC unroll 4
    for (size_t at = 0; at < LARGE; at += LINE) {
        value += (unsigned char)zeros[at];
        OPAQUE(value);
    }
    return value;
}

static uint64_t (*const loops[CALIBRATION_LOOPS])(uint64_t value) = {
    [LOOP_CLOCK] = multiply_in_a_chain, [LOOP_CORE] = update_floats, [LOOP_CACHE] = read_lines};

void calibration_time(double ns[CALIBRATION_LOOPS]) {
    zeros = zeros ? zeros : pages_map(LARGE, true);
    for (size_t loop = 0; loop < CALIBRATION_LOOPS; loop++) {
        double tries[TRIES];
        for (size_t i = 0; zeros && i < TRIES; i++) {
            int64_t start = wall_nanoseconds();
            /* Volatile, so that it is never inlined here and is the same code in every build. */
            uint64_t (*volatile run)(uint64_t) = loops[loop];
            uint64_t value = run((uint64_t)start);
            OPAQUE(value);
            tries[i] = (double)(wall_nanoseconds() - start);
        }
        ns[loop] = zeros ? median(tries, TRIES) : NAN;
    }
}
