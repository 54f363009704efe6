/* Estimates how many different cache lines were touched, to about 2%, in a fixed 4 KiB: a
 * HyperLogLog sketch. Sketches can be merged, which counts of lines cannot. */
#ifndef HARNESS_CACHE_LINE_SKETCH_H
#define HARNESS_CACHE_LINE_SKETCH_H

#include "base/digest.h"

enum { SKETCH_BITS = 12, SKETCH_REGISTERS = 1 << SKETCH_BITS };

/* Zero is valid and empty. */
struct line_sketch {
    uint8_t ranks[SKETCH_REGISTERS];
};

struct sketch_mark {
    uint16_t place;
    uint8_t rank;
};

static inline struct sketch_mark sketch_mark_of(uint32_t line) {
    uint64_t hash = scramble(line + GOLDEN_STEP);
    return (struct sketch_mark){(uint16_t)(hash >> (64 - SKETCH_BITS)),
                                (uint8_t)(__builtin_ctzll(hash | UINT64_C(1) << 40) + 1)};
}

static inline void sketch_add(struct line_sketch *sketch, struct sketch_mark mark) {
    uint8_t rank = sketch->ranks[mark.place];
    sketch->ranks[mark.place] = rank < mark.rank ? mark.rank : rank;
}

void sketch_merge(struct line_sketch *restrict sketch, const struct line_sketch *restrict other);
double sketch_estimate(const struct line_sketch *sketch);

#endif
