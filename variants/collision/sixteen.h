/* The search of `grid_simd` with AVX-512, which gives each of 16 units a lane. Their candidates lie
 * so close together that two registers hold all of them, and each lane steps through its own. */
#ifndef CACHEDUEL_COLLISION_SIXTEEN_H
#define CACHEDUEL_COLLISION_SIXTEEN_H

#include "ring.h"

#include <immintrin.h>

enum { GROUP = 16, WINDOW = 2 * GROUP, MOST_PAIRS_OF_GROUP = 2 * GROUP * WINDOW + GROUP };

typedef uint32_t group_words __attribute__((vector_size(GROUP * sizeof(uint32_t))));

struct window {
    __m512i low, high;
};

static inline struct window window_at(const void *words) {
    return (struct window){_mm512_loadu_si512(words),
                           _mm512_loadu_si512((const uint32_t *)words + GROUP)};
}

static inline __m512i pick(struct window window, group_words places) {
    return _mm512_permutex2var_epi32(window.low, (__m512i)places, window.high);
}

/* Each lane's candidates are from `next` up to `end`, within the window that starts at `base`. */
static inline struct cd_pair *pair_with_window(struct units units, float radius, size_t first,
                                               size_t base, group_words next, group_words end,
                                               struct cd_pair *out) {
    const group_words interleaving = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    const __m512 x = _mm512_load_ps(&units.x[first]), y = _mm512_load_ps(&units.y[first]);
    const __m512i id = _mm512_load_si512(&units.id[first]);
    const struct window xs = window_at(&units.x[base]), ys = window_at(&units.y[base]),
                        ids = window_at(&units.id[base]);
    for (__mmask16 busy; (busy = _mm512_cmplt_epu32_mask((__m512i)next, (__m512i)end)); next += 1) {
        __m512 dx = x - (__m512)pick(xs, next);
        __m512 dy = y - (__m512)pick(ys, next);
        __mmask16 near =
            _mm512_mask_cmplt_ps_mask(busy, dx * dx + dy * dy, _mm512_set1_ps(radius * radius));
        struct window packed = {_mm512_maskz_compress_epi32(near, id),
                                _mm512_maskz_compress_epi32(near, pick(ids, next))};
        _mm512_storeu_si512(out, pick(packed, interleaving));
        _mm512_storeu_si512(out + GROUP / 2, pick(packed, interleaving + GROUP / 2));
        out += __builtin_popcount(near);
    }
    return out;
}

/* For the units from `first`, which are in `buckets`. False, with nothing done, if their candidates
 * do not fit the windows or cross the end of the ring. */
static inline bool pair_sixteen(const struct grid *grid, size_t first, const uint32_t *buckets,
                                struct cd_pairs *pairs) {
    const uint32_t *starts = grid->starts;
    size_t here = buckets[0], span = buckets[GROUP - 1] - here;
    size_t down = bucket_below(grid->ring, buckets[0]);
    if (span >= WINDOW || here + span >= grid->ring.mask || down + span + 1 >= grid->ring.mask ||
        starts[here + span + 2] - first > WINDOW ||
        starts[down + span + 3] - starts[down] > WINDOW) {
        return false;
    }
    const group_words steps = (group_words)_mm512_loadu_si512(buckets) - buckets[0];
    const group_words following = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    group_words end_beside = (group_words)pick(window_at(&starts[here + 2]), steps);
    group_words first_below = (group_words)pick(window_at(&starts[down]), steps);
    group_words end_below = (group_words)pick(window_at(&starts[down + 3]), steps);
    uint32_t base = starts[down];
    struct cd_pair *out = pairs->items + pairs->count;
    out = pair_with_window(grid->units, grid->radius, first, first, following,
                           end_beside - (uint32_t)first, out);
    out = pair_with_window(grid->units, grid->radius, first, base, first_below - base,
                           end_below - base, out);
    pairs->count = (size_t)(out - pairs->items);
    return true;
}

#endif
