/* An unbounded grid wound onto a ring of buckets, sorted each frame and searched by vector.
 *
 *   bucket = (row * stride + column) mod buckets
 *   starts: [0][2][2][3] ...     where each bucket begins in
 *   x: [f][f][f] ...   y: [f][f][f] ...   id: [i][i][i] ...
 *
 * Cells of a row stay adjacent, so a unit's candidates are two short runs, each tested and written
 * out with no branch on the outcome. The sort starts from last frame's order, which leaves one
 * random read for each unit. It loses only with a handful of units, where any index is a waste. */
#include "cells.h"

#ifdef CD_AVX2
#include <immintrin.h>
#endif

enum { LANES = 8 };

/* Arrays with an element for each unit. The staged ones are in last frame's order. */
enum { STAGED_X, STAGED_Y, STAGED_ID, STAGED_BUCKET, X, Y, ID, BUCKET, ARRAY_COUNT };

struct ring {
    uint32_t mask;   /* buckets - 1 */
    uint32_t stride; /* buckets from one row to the next */
    double scale;
};

struct units {
    float *x, *y;
    uint32_t *id, *bucket;
};

struct index {
    const struct cd_allocator *allocator;
    struct units staged, sorted;
    uint32_t *starts; /* one more than there are buckets */
    size_t count, capacity;
    size_t array_bytes;
    float radius;
    /* For each set of lanes, the permutation that moves them to the front. */
    uint8_t packings[1 << LANES][LANES];
};

/* A stride at the golden section lays rows evenly over the ring, whatever the world's shape. It is
 * under half the ring, so no two of a cell's neighbours share a bucket and no pair comes twice. */
static struct ring ring_for(size_t count, float radius) {
    size_t buckets = power_of_two_above(count);
    return (struct ring){.mask = (uint32_t)(buckets - 1),
                         .stride = (uint32_t)((double)buckets * 0.381966 - 1) | 1,
                         .scale = cells_per_unit(radius)};
}

#ifdef CD_AVX2
/* unbounded_cell of four coordinates. */
static __m128i cells_of(const float *coordinates, double scale) {
    __m256d cell = _mm256_mul_pd(_mm256_cvtps_pd(_mm_load_ps(coordinates)), _mm256_set1_pd(scale));
    cell = _mm256_max_pd(_mm256_add_pd(cell, _mm256_set1_pd(CELL_OF_ORIGIN)), _mm256_setzero_pd());
    return _mm256_cvttpd_epi32(_mm256_min_pd(cell, _mm256_set1_pd(2 * CELL_OF_ORIGIN)));
}

static void assign_buckets(struct units units, size_t count, struct ring ring) {
    for (size_t i = 0; i < count; i += 4) {
        __m128i row =
            _mm_mullo_epi32(cells_of(&units.y[i], ring.scale), _mm_set1_epi32((int)ring.stride));
        __m128i cell = _mm_add_epi32(row, cells_of(&units.x[i], ring.scale));
        _mm_store_si128((__m128i *)&units.bucket[i],
                        _mm_and_si128(cell, _mm_set1_epi32((int)ring.mask)));
    }
}
#else
static void assign_buckets(struct units units, size_t count, struct ring ring) {
    for (size_t i = 0; i < count; i++) {
        uint32_t column = unbounded_cell(units.x[i], ring.scale);
        uint32_t row = unbounded_cell(units.y[i], ring.scale);
        units.bucket[i] = (row * ring.stride + column) & ring.mask;
    }
}
#endif

/* Drops the units that left from last frame's order, and appends those that came. */
static void change_count(struct index *index, size_t count) {
    uint32_t *ids = index->sorted.id;
    size_t kept = index->count;
    if (count < index->count) {
        kept = 0;
        for (size_t i = 0; i < index->count; i++) {
            ids[kept] = ids[i];
            kept += ids[i] < count;
        }
    }
    for (; kept < count; kept++) {
        ids[kept] = (uint32_t)kept;
    }
    index->count = count;
}

static void sort_by_bucket(struct index *index, const struct cd_point *points, struct ring ring) {
    size_t count = index->count;
    uint32_t *starts = index->starts;
    uint32_t *spare_ids = index->staged.id;
    index->staged.id = index->sorted.id;
    index->sorted.id = spare_ids;
    const struct units staged = index->staged;
    const struct units sorted = index->sorted;

    for (size_t i = 0; i < count; i++) {
        struct cd_point point = points[staged.id[i]];
        staged.x[i] = point.x;
        staged.y[i] = point.y;
    }
    assign_buckets(staged, count, ring);
    memset(starts, 0, ((size_t)ring.mask + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[staged.bucket[i]]++;
    }
    accumulate_sizes(starts, (size_t)ring.mask + 2);
    for (size_t i = count; i-- > 0;) {
        uint32_t place = --starts[staged.bucket[i]];
        sorted.x[place] = staged.x[i];
        sorted.y[place] = staged.y[i];
        sorted.id[place] = staged.id[i];
    }
    assign_buckets(sorted, count, ring);
}

static struct cd_point point_at(struct units units, size_t i) {
    return (struct cd_point){units.x[i], units.y[i]};
}

/* Tests unit `i` against those from `first` up to `end`, writes the pairs at `out` and returns
 * their end. It needs room for every candidate and a vector more. */
#ifdef CD_AVX2
static inline struct cd_pair *pair_with_run(const struct index *index, struct units units,
                                            float radius, size_t i, size_t first, size_t end,
                                            struct cd_pair *out) {
    const __m256 x = _mm256_broadcast_ss(&units.x[i]);
    const __m256 y = _mm256_broadcast_ss(&units.y[i]);
    const __m256i id = _mm256_set1_epi32((int)units.id[i]);
    do {
        __m256 dx = _mm256_sub_ps(x, _mm256_loadu_ps(&units.x[first]));
        __m256 dy = _mm256_sub_ps(y, _mm256_loadu_ps(&units.y[first]));
        __m256 squared = _mm256_add_ps(_mm256_mul_ps(dx, dx), _mm256_mul_ps(dy, dy));
        __m256 near = _mm256_cmp_ps(squared, _mm256_set1_ps(radius * radius), _CMP_LT_OQ);
        size_t valid = end - first < LANES ? end - first : LANES;
        uint32_t lanes = _bzhi_u32((uint32_t)_mm256_movemask_ps(near), (uint32_t)valid);

        __m128i packing = _mm_loadl_epi64((const __m128i *)index->packings[lanes]);
        __m256i others = _mm256_permutevar8x32_epi32(
            _mm256_loadu_si256((const __m256i *)&units.id[first]), _mm256_cvtepu8_epi32(packing));
        _mm256_storeu_si256((__m256i *)out, _mm256_unpacklo_epi32(id, others));
        _mm256_storeu_si256((__m256i *)(out + LANES / 2), _mm256_unpackhi_epi32(id, others));
        out += _mm_popcnt_u32(lanes);
        first += LANES;
    } while (first < end);
    return out;
}
#else
static inline struct cd_pair *pair_with_run(const struct index *index, struct units units,
                                            float radius, size_t i, size_t first, size_t end,
                                            struct cd_pair *out) {
    (void)index;
    const struct cd_unit unit = {point_at(units, i), units.id[i]};
    for (size_t other = first; other < end; other++) {
        *out = (struct cd_pair){unit.id, units.id[other]};
        out += cd_are_near(unit.point, point_at(units, other), radius);
    }
    return out;
}
#endif

/* For a unit whose runs cross the end of the ring, or whose pairs may not fit. */
static void pair_bucket_by_bucket(const struct index *index, struct ring ring, size_t i,
                                  struct cd_pairs *pairs) {
    const struct units units = index->sorted;
    const uint32_t offsets[] = {0, 1, ring.stride - 1, ring.stride, ring.stride + 1};
    for (size_t k = 0; k < sizeof offsets / sizeof *offsets; k++) {
        const uint32_t *bucket = &index->starts[(units.bucket[i] + offsets[k]) & ring.mask];
        for (size_t other = k == 0 ? i + 1 : bucket[0]; other < bucket[1]; other++) {
            if (cd_are_near(point_at(units, i), point_at(units, other), index->radius)) {
                cd_add_pair(pairs, units.id[i], units.id[other]);
            }
        }
    }
}

/* Pairs units from `i` on, and returns the first that needs the careful path, or the count. */
static size_t pair_by_runs(const struct index *index, struct ring ring, size_t i,
                           struct cd_pairs *pairs) {
    if (pairs->count + LANES > pairs->capacity) {
        return i;
    }
    const struct units units = index->sorted;
    const uint32_t *starts = index->starts;
    const float radius = index->radius;
    struct cd_pair *out = pairs->items + pairs->count;
    const struct cd_pair *limit = pairs->items + pairs->capacity - LANES;
    for (const size_t count = index->count; i < count; i++) {
        uint32_t here = units.bucket[i];
        uint32_t below = (here + ring.stride - 1) & ring.mask;
        if (here + 1 > ring.mask || below + 2 > ring.mask) {
            break;
        }
        size_t here_end = starts[here + 2];
        size_t below_first = starts[below];
        size_t below_end = starts[below + 3];
        if (here_end - i + below_end - below_first > (size_t)(limit - out)) {
            break;
        }
        out = pair_with_run(index, units, radius, i, i + 1, here_end, out);
        out = pair_with_run(index, units, radius, i, below_first, below_end, out);
    }
    pairs->count = (size_t)(out - pairs->items);
    return i;
}

static void fill_packings(uint8_t packings[][LANES]) {
    /* AVX2 interleaves within each half of a register, so the middle quarters trade places. */
    static const uint8_t order[LANES] = {0, 1, 4, 5, 2, 3, 6, 7};
    for (unsigned lanes = 0; lanes < 1 << LANES; lanes++) {
        size_t packed = 0;
        for (unsigned lane = 0; lane < LANES; lane++) {
            if (lanes >> lane & 1) {
                packings[lanes][order[packed++]] = (uint8_t)lane;
            }
        }
    }
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, const struct cd_collision_setup *setup) {
    struct index *index = cd_allocate(allocator, 1, sizeof *index);
    if (!index) {
        return NULL;
    }
    size_t bytes = cd_staggered_stride((setup->capacity + LANES) * sizeof(float));
    *index = (struct index){.allocator = allocator,
                            .capacity = setup->capacity,
                            .array_bytes = bytes,
                            .radius = setup->radius};
    index->starts =
        cd_allocate(allocator, power_of_two_above(index->capacity) + 1, sizeof *index->starts);
    void *block = cd_allocate_aligned(allocator, ARRAY_COUNT, bytes, CD_CACHE_LINE);
    index->staged.x = block;
    if (!index->starts || !block) {
        destroy(index);
        return NULL;
    }
    float *floats = memset(block, 0, ARRAY_COUNT * bytes); /* vectors read past the last unit */
    uint32_t *words = block;
    size_t step = bytes / sizeof(float);
    index->staged = (struct units){floats + STAGED_X * step, floats + STAGED_Y * step,
                                   words + STAGED_ID * step, words + STAGED_BUCKET * step};
    index->sorted = (struct units){floats + X * step, floats + Y * step, words + ID * step,
                                   words + BUCKET * step};
    fill_packings(index->packings);
    return index;
}

static bool find_pairs(void *state, const struct cd_point *points, size_t count,
                       struct cd_pairs *pairs) {
    struct index *index = state;
    struct ring ring = ring_for(count, index->radius);
    change_count(index, count);
    sort_by_bucket(index, points, ring);
    for (size_t i = pair_by_runs(index, ring, 0, pairs); i < count;
         i = pair_by_runs(index, ring, i + 1, pairs)) {
        pair_bucket_by_bucket(index, ring, i, pairs);
    }
    return true;
}

static void destroy(void *state) {
    struct index *index = state;
    cd_release(index->allocator, index->starts, power_of_two_above(index->capacity) + 1,
               sizeof *index->starts);
    cd_release(index->allocator, index->staged.x, ARRAY_COUNT, index->array_bytes);
    cd_release(index->allocator, index, 1, sizeof *index);
}

static const struct cd_collision_operations operations = {
    .create = create,
    .find_pairs = find_pairs,
    .destroy = destroy,
};

CD_VARIANT(collision, grid_simd, operations, .kind = CD_TUNED,
           .summary = "a wrapped grid, sorted from last frame's order and searched by vector");
