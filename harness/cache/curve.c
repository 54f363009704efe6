#include "cache/curve.h"

uint64_t curve_misses_at(const struct curve *curve, size_t lines) {
    uint64_t misses = curve->first_uses;
    for (size_t bin = 0; bin < BIN_COUNT; bin++) {
        misses += curve->bins[bin].longest >= lines ? curve->bins[bin].reuses : 0;
    }
    return misses;
}

size_t curve_lines_for(const struct curve *curve, uint64_t tolerated) {
    uint64_t misses = 0;
    for (size_t bin = BIN_COUNT; bin-- > 0;) {
        misses += curve->bins[bin].reuses;
        if (misses > tolerated) {
            return (size_t)curve->bins[bin].longest + 1;
        }
    }
    return REUSE_SLACK;
}
