/* Seeded random numbers (SplitMix64), the same on every machine and compiler. Draw one number in
 * each statement: C leaves the order of arguments and initialisers open. */
#ifndef HARNESS_BASE_RANDOM_H
#define HARNESS_BASE_RANDOM_H

#include "base/digest.h"

#include <stdbool.h>

struct random {
    uint64_t state;
};

/* Streams of one seed are unrelated. */
static inline struct random random_stream(uint64_t seed, const char *stream) {
    return (struct random){digest_text(seed, stream)};
}

static inline uint64_t random_bits(struct random *random) {
    return scramble(random->state += GOLDEN_STEP);
}

/* From 0 to limit - 1; 0 if the limit is 0. */
static inline size_t random_below(struct random *random, size_t limit) {
    __extension__ unsigned __int128 product = (unsigned __int128)random_bits(random) * limit;
    return (size_t)(product >> 64);
}

static inline double random_fraction(struct random *random) {
    return (double)(int64_t)(random_bits(random) >> 11) * 0x1p-53;
}

static inline bool random_chance(struct random *random, double probability) {
    return random_fraction(random) < probability;
}

static inline float random_between(struct random *random, double low, double high) {
    return (float)(low + (high - low) * random_fraction(random));
}

static inline void swap_indices(uint32_t *items, size_t a, size_t b) {
    uint32_t held = items[a];
    items[a] = items[b];
    items[b] = held;
}

/* Swaps a random one of the items from `place` up to `end` into `place`, and returns it. */
static inline uint32_t random_draw(struct random *random, uint32_t *items, size_t place,
                                   size_t end) {
    swap_indices(items, place, place + random_below(random, end - place));
    return items[place];
}

/* Fills `items` with 0 to count - 1 in random order. */
static inline void random_permutation(struct random *random, uint32_t *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        items[i] = (uint32_t)i;
        swap_indices(items, i, random_below(random, i + 1));
    }
}

#endif
