#include "cache/prefetcher.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    RUN_AHEAD_LINES = 4,
    MISSES_UNTIL_STALE = 256,
    REQUEST_BITS = 12,
};

_Static_assert(REQUEST_SLOTS == 1 << REQUEST_BITS, "a hash picks the slot");

/* The last miss in a page, and the step that led to it. */
struct stream {
    uint32_t line;
    uint32_t time; /* 0 if there has been none */
    int32_t step;
};

void prefetcher_start(struct prefetcher *prefetcher, unsigned line_shift) {
    *prefetcher = (struct prefetcher){.pages = {sizeof(struct stream)}, .line_shift = line_shift};
}

void prefetcher_free(struct prefetcher *prefetcher) {
    sparse_free(&prefetcher->pages);
}

static uint32_t *request_slot(struct prefetcher *prefetcher, uint32_t line) {
    return &prefetcher->requests[line * UINT32_C(0x9e3779b1) >> (32 - REQUEST_BITS)];
}

void prefetcher_request(struct prefetcher *prefetcher, uint32_t line) {
    *request_slot(prefetcher, line) = line + 1;
}

/* 0 unless the stream is alive, and near enough to be followed to the line. */
static int32_t step_from(const struct prefetcher *prefetcher, const struct stream *stream,
                         uint32_t line) {
    if (!stream || !stream->time || prefetcher->misses - stream->time > MISSES_UNTIL_STALE) {
        return 0;
    }
    int32_t step = (int32_t)(line - stream->line);
    return abs(step) <= LONGEST_STRIDE_BYTES >> prefetcher->line_shift ? step : 0;
}

static bool continues(int32_t before, int32_t step) {
    bool both_short = abs(before) <= RUN_AHEAD_LINES && abs(step) <= RUN_AHEAD_LINES;
    return step != 0 && (step == before || (both_short && before != 0));
}

enum miss_pattern prefetcher_judge(struct prefetcher *prefetcher, uint32_t line) {
    size_t page = prefetcher_page_of(prefetcher, line);
    struct stream *own = sparse_at(&prefetcher->pages, page);
    prefetcher->misses++;
    int32_t step = step_from(prefetcher, own, line);
    bool streamed = continues(own->step, step);

    /* A stream runs on into the next page, up or down. */
    for (int side = -1; !streamed && side <= 1; side += 2) {
        const struct stream *next = sparse_find(&prefetcher->pages, page + (size_t)side);
        int32_t across = step_from(prefetcher, next, line);
        streamed = across != 0 && continues(next->step, across);
        step = streamed || step == 0 ? across : step;
    }
    *own = (struct stream){line, prefetcher->misses, step};

    uint32_t *request = request_slot(prefetcher, line);
    bool requested = *request == line + 1;
    *request = requested ? 0 : *request;
    if (streamed) {
        return STREAMED;
    }
    return requested ? PREFETCHED : UNFORESEEN;
}
