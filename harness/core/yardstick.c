/* Changing a loop here makes older results files incomparable: give it a new name instead. */
#include "yardstick.h"

#include "clock.h"
#include "pages.h"
#include "statistics.h"

enum { STEPS = 20000, MEMORY_STEPS = 200, TRIES = 3, WORDS = 1 << 21 };

const char *const yardstick_names[YARDSTICK_COUNT] = {"clock", "core", "memory"};

/* So that no compiler folds or vectorises the steps. */
#define OPAQUE(value) __asm__ volatile("" : "+r"(value))

static uint64_t *words;

void yardsticks_prepare(void) {
    if (!words) {
        words = pages_map(WORDS * sizeof *words, true);
    }
}

/* Each multiplication waits for the last, which leaves most of the core to a neighbour. */
static uint64_t multiply_in_a_chain(uint64_t value) {
    for (size_t i = 0; i < STEPS; i++) {
        value *= value;
        OPAQUE(value);
    }
    return value;
}

/* Independent additions, which take all of the core that they can get. */
static uint64_t add_side_by_side(uint64_t value) {
    uint64_t sums[8] = {value};
    for (size_t i = 0; i < STEPS; i += 4) {
#pragma GCC unroll 32
        for (size_t turn = 0; turn < 32; turn++) {
            sums[turn % 8] += i;
            OPAQUE(sums[turn % 8]);
        }
    }
    return sums[0] ^ sums[1] ^ sums[2] ^ sums[3] ^ sums[4] ^ sums[5] ^ sums[6] ^ sums[7];
}

/* The words are zero, but the processor has to wait for each to know that. */
static uint64_t load_in_a_chain(uint64_t value) {
    for (size_t i = 0; i < MEMORY_STEPS; i++) {
        value = value * UINT64_C(6364136223846793005) + 1 + words[(value >> 32) % WORDS];
    }
    return value;
}

void yardsticks_time(double ns[YARDSTICK_COUNT]) {
    static const struct {
        uint64_t (*run)(uint64_t value);
        double steps;
    } loops[YARDSTICK_COUNT] = {
        {multiply_in_a_chain, STEPS}, {add_side_by_side, STEPS}, {load_in_a_chain, MEMORY_STEPS}};
    uint64_t value = (uint64_t)wall_nanoseconds();
    for (size_t loop = 0; loop < YARDSTICK_COUNT; loop++) {
        double tries[TRIES] = {0};
        for (size_t i = 0; words && i < TRIES; i++) {
            int64_t start = wall_nanoseconds();
            value = loops[loop].run(value + (uint64_t)start);
            OPAQUE(value);
            tries[i] = (double)(wall_nanoseconds() - start) / loops[loop].steps;
        }
        ns[loop] = median(tries, TRIES);
    }
}
