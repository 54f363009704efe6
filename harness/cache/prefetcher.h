/* Which misses a processor's prefetchers would have seen coming. Nothing is fetched here: misses
 * are counted as without them, and only sorted. The outcomes are hard to predict, so they are
 * combined with masks, which do not branch. */
#ifndef HARNESS_CACHE_PREFETCHER_H
#define HARNESS_CACHE_PREFETCHER_H

#include <stdbool.h>
#include <stdint.h>

enum miss_pattern {
    STREAMED,   /* it continues a run or a stride, which hardware follows */
    PREFETCHED, /* scattered, but the code asked for the line ahead of time */
    UNFORESEEN,
    CHAINED, /* unforeseen, and it waits for the miss before */
    PATTERN_COUNT
};

enum { LONGEST_STRIDE_BYTES = 2048, RUN_AHEAD_LINES = 4, MISSES_UNTIL_STALE = 256 };

/* All ones if so. A comparison would give its result in part of a register, and so wait for
 * whatever was last in the rest. */
static inline uint32_t mask_if_at_most(uint32_t value, uint32_t most) {
    return ~(uint32_t)(((uint64_t)most - value) >> 32);
}

/* --- One prefetcher follows each instruction. */

/* Zero is valid. */
struct stride {
    uint64_t address; /* of its last miss */
    int32_t step;     /* that led there, or 0 if that was too long */
    bool is_steady;
};

static inline bool keeps_stride(struct stride *stride, uint64_t address) {
    uint64_t step = address - stride->address;
    if (__builtin_expect(step != 0, true)) { /* an access that spans two lines may miss twice */
        uint64_t is_near = step + LONGEST_STRIDE_BYTES <= (uint64_t)2 * LONGEST_STRIDE_BYTES;
        *stride =
            (struct stride){address, (int32_t)(step & -is_near), step == (uint64_t)stride->step};
    }
    return stride->is_steady;
}

/* --- Another follows the misses in each page, whatever makes them. */

/* Zero is valid. */
struct stream {
    uint32_t line; /* of the last miss, in the low bits of its virtual number */
    uint32_t time; /* in misses */
    uint32_t gait; /* the step that led to it: -1 for any short one, and 0 if it is no run */
};

/* All ones if it does. */
static inline uint32_t continues_stream(struct stream *stream, uint32_t line, uint32_t now,
                                        unsigned line_shift) {
    uint32_t step = line - stream->line, reach = LONGEST_STRIDE_BYTES >> line_shift;
    uint32_t is_short = mask_if_at_most(step + RUN_AHEAD_LINES, 2 * RUN_AHEAD_LINES);
    uint32_t is_run = mask_if_at_most(1, step) & mask_if_at_most(step + reach, 2 * reach) &
                      mask_if_at_most(now - stream->time, MISSES_UNTIL_STALE);
    uint32_t gait = (step | is_short) & is_run;
    uint32_t continues = mask_if_at_most(gait ^ stream->gait, 0) & is_run;
    *stream = (struct stream){line, now, gait};
    return continues;
}

#endif
