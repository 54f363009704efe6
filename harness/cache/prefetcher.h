/* Which misses a prefetcher would have seen coming. Nothing is fetched here: misses are counted as
 * without one, and only sorted. */
#ifndef HARNESS_CACHE_PREFETCHER_H
#define HARNESS_CACHE_PREFETCHER_H

#include "cache/sparse_table.h"

#include <stdint.h>

enum miss_pattern {
    STREAMED,   /* it continues a run or a stride, which hardware follows */
    PREFETCHED, /* scattered, but the code asked for the line ahead of time */
    UNFORESEEN,
    CHAINED, /* unforeseen, and it waits for the miss before; chains.h decides that */
    PATTERN_COUNT
};

enum { REQUEST_SLOTS = 4096, STREAM_PAGE_SHIFT = 12, LONGEST_STRIDE_BYTES = 2048 };

struct prefetcher {
    struct sparse_table pages;
    unsigned line_shift;
    uint32_t misses;                  /* the clock by which streams grow stale */
    uint32_t requests[REQUEST_SLOTS]; /* a line's number plus 1 */
};

void prefetcher_start(struct prefetcher *prefetcher, unsigned line_shift);
void prefetcher_free(struct prefetcher *prefetcher);

static inline size_t prefetcher_page_of(const struct prefetcher *prefetcher, uint32_t line) {
    return (size_t)line << prefetcher->line_shift >> STREAM_PAGE_SHIFT;
}

/* The code prefetches this line. */
void prefetcher_request(struct prefetcher *prefetcher, uint32_t line);
/* Takes every miss of the innermost cache, in order. */
enum miss_pattern prefetcher_judge(struct prefetcher *prefetcher, uint32_t line);

#endif
