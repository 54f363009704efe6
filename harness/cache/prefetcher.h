/* Which misses a processor's prefetchers would have seen coming. Nothing is fetched here: misses
 * are counted as without them, and only sorted. */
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

/* Outcomes here are hard to predict, so they are combined with & and |, which do not branch. */
static inline bool is_within(int64_t step, int64_t reach) {
    return (uint64_t)step + (uint64_t)reach <= 2 * (uint64_t)reach;
}

/* --- One prefetcher follows each instruction. */

/* Zero is valid. */
struct stride {
    uint64_t address; /* of its last miss */
    int32_t step;
    bool was_steady;
};

/* An access that spans two lines may miss twice. */
static inline bool keeps_stride(struct stride *stride, uint64_t address) {
    int64_t step = (int64_t)(address - stride->address);
    bool is_steady =
        ((step == stride->step) & (step != 0) & is_within(step, LONGEST_STRIDE_BYTES)) |
        ((step == 0) & stride->was_steady);
    *stride = (struct stride){address, step ? (int32_t)step : stride->step, is_steady};
    return is_steady;
}

/* --- Another follows the misses in each page, whatever makes them. */

/* Zero is valid. */
struct stream {
    uint32_t line; /* of the last miss, in the low bits of its virtual number */
    uint32_t time; /* in misses */
    int32_t step;  /* that led to it, or 0 */
};

static inline bool continues_stream(struct stream *stream, uint32_t line, uint32_t now,
                                    unsigned line_shift) {
    int32_t step = (int32_t)(line - stream->line), before = stream->step;
    step &= -(int32_t)((now - stream->time <= MISSES_UNTIL_STALE) &
                       is_within(step, LONGEST_STRIDE_BYTES >> line_shift));
    *stream = (struct stream){line, now, step};
    bool was_short = is_within(before, RUN_AHEAD_LINES);
    bool is_short = is_within(step, RUN_AHEAD_LINES);
    return (step != 0) & (before != 0) & ((step == before) | (was_short & is_short));
}

#endif
