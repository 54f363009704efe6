/* The miss-ratio curve: from a histogram of reuse distances, the misses of a fully associative LRU
 * cache of any size. */
#ifndef HARNESS_CACHE_CURVE_H
#define HARNESS_CACHE_CURVE_H

#include "cache/reuse.h"

enum { BINS_PER_DOUBLING = 16, BIN_COUNT = 32 * BINS_PER_DOUBLING };

struct curve {
    uint64_t first_uses;
    struct {
        uint64_t reuses;
        uint32_t longest;
    } bins[BIN_COUNT];
};

/* Takes a distance that is not 0. */
static inline void curve_add(struct curve *curve, uint32_t distance) {
    if (distance == FIRST_USE) {
        curve->first_uses++;
        return;
    }
    unsigned magnitude = 31 - (unsigned)__builtin_clz(distance);
    size_t bin = (size_t)magnitude * BINS_PER_DOUBLING +
                 ((uint64_t)distance * BINS_PER_DOUBLING >> magnitude) % BINS_PER_DOUBLING;
    curve->bins[bin].reuses++;
    curve->bins[bin].longest =
        distance > curve->bins[bin].longest ? distance : curve->bins[bin].longest;
}

/* Exact for a power of two, and otherwise that of a size up to a sixteenth smaller. */
uint64_t curve_misses_at(const struct curve *curve, size_t lines);

/* The fewest lines that leave no more than `tolerated` misses, apart from first uses. */
size_t curve_lines_for(const struct curve *curve, uint64_t tolerated);

#endif
