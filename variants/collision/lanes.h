/* The steps of `grid_simd` that differ by instruction set, each on eight units at once. */
#ifndef CACHEDUEL_COLLISION_LANES_H
#define CACHEDUEL_COLLISION_LANES_H

#include "cells.h"

enum { LANES = 8 };

/* For each set of lanes, the shuffle that moves them to the front. */
typedef uint32_t packing_table[1 << LANES][LANES];

/* cells_of:     unbounded_cell of each coordinate.
 * near_lanes:   a bit for each of the points that cd_are_near to `point`.
 * write_pairs:  pairs `id` with the `others` that have a bit in `lanes`, and returns the end of
 * those pairs. It may write eight. */

#if defined(CD_AVX2)
#include <immintrin.h>

/* AVX2 interleaves within each half of a register, so the middle quarters trade places. */
static inline void set_packing(uint32_t *packing, size_t place, uint32_t lane) {
    static const uint8_t order[LANES] = {0, 1, 4, 5, 2, 3, 6, 7};
    packing[order[place]] = lane;
}

static inline void cells_of(const float *coordinates, double scale, uint32_t cells[LANES]) {
#ifdef CD_AVX512
    __m512d cell = _mm512_cvtps_pd(_mm256_load_ps(coordinates)) * scale + CELL_OF_ORIGIN;
    cell =
        _mm512_min_pd(_mm512_max_pd(cell, _mm512_setzero_pd()), _mm512_set1_pd(2 * CELL_OF_ORIGIN));
    _mm256_storeu_si256((__m256i *)cells, _mm512_cvttpd_epi32(cell));
#else
    __m128i halves[2];
    for (size_t i = 0; i < 2; i++) {
        __m256d cell = _mm256_cvtps_pd(_mm_load_ps(coordinates + 4 * i)) * scale + CELL_OF_ORIGIN;
        cell = _mm256_max_pd(cell, _mm256_setzero_pd());
        halves[i] = _mm256_cvttpd_epi32(_mm256_min_pd(cell, _mm256_set1_pd(2 * CELL_OF_ORIGIN)));
    }
    _mm256_storeu_si256((__m256i *)cells, _mm256_set_m128i(halves[1], halves[0]));
#endif
}

static inline uint32_t near_lanes(struct cd_point point, const float *x, const float *y,
                                  float radius) {
    __m256 dx = point.x - _mm256_loadu_ps(x);
    __m256 dy = point.y - _mm256_loadu_ps(y);
    return (uint32_t)_mm256_movemask_ps((__m256)(dx * dx + dy * dy < radius * radius));
}

static inline struct cd_pair *write_pairs(struct cd_pair *out, uint32_t id, const uint32_t *others,
                                          uint32_t lanes, const uint32_t *packing) {
    __m256i own = _mm256_set1_epi32((int)id);
    __m256i packed = _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i *)others),
                                                 _mm256_load_si256((const __m256i *)packing));
    _mm256_storeu_si256((__m256i *)out, _mm256_unpacklo_epi32(own, packed));
    _mm256_storeu_si256((__m256i *)(out + LANES / 2), _mm256_unpackhi_epi32(own, packed));
    return out + __builtin_popcount(lanes);
}

#elif defined(CD_NEON)
#include <arm_neon.h>

/* NEON shuffles bytes. */
static inline void set_packing(uint32_t *packing, size_t place, uint32_t lane) {
    packing[place] = lane * 0x04040404 + 0x03020100;
}

static inline void cells_of(const float *coordinates, double scale, uint32_t cells[LANES]) {
    for (size_t i = 0; i < LANES; i += 2) {
        float64x2_t cell = vcvt_f64_f32(vld1_f32(coordinates + i)) * scale + CELL_OF_ORIGIN;
        /* The conversion takes what is negative to 0. */
        vst1_u32(cells + i,
                 vmovn_u64(vcvtq_u64_f64(vminq_f64(cell, vdupq_n_f64(2 * CELL_OF_ORIGIN)))));
    }
}

static inline uint32_t near_lanes(struct cd_point point, const float *x, const float *y,
                                  float radius) {
    uint32x4_t near[2];
    for (size_t i = 0; i < 2; i++) {
        float32x4_t dx = point.x - vld1q_f32(x + 4 * i);
        float32x4_t dy = point.y - vld1q_f32(y + 4 * i);
        near[i] = vcltq_f32(dx * dx + dy * dy, vdupq_n_f32(radius * radius));
    }
    return vaddvq_u32(vbslq_u32(near[0], (uint32x4_t){1, 2, 4, 8}, vdupq_n_u32(0)) |
                      vbslq_u32(near[1], (uint32x4_t){16, 32, 64, 128}, vdupq_n_u32(0)));
}

static inline struct cd_pair *write_pairs(struct cd_pair *out, uint32_t id, const uint32_t *others,
                                          uint32_t lanes, const uint32_t *packing) {
    const uint8x16x2_t table = {
        {vld1q_u8((const uint8_t *)others), vld1q_u8((const uint8_t *)(others + 4))}};
    for (size_t i = 0; i < 2; i++) {
        uint32x4_t packed =
            vreinterpretq_u32_u8(vqtbl2q_u8(table, vld1q_u8((const uint8_t *)(packing + 4 * i))));
        vst2q_u32((uint32_t *)(out + 4 * i), ((uint32x4x2_t){{vdupq_n_u32(id), packed}}));
    }
    return out + __builtin_popcount(lanes);
}

#else
typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t quad_bits __attribute__((vector_size(16)));

static inline void set_packing(uint32_t *packing, size_t place, uint32_t lane) {
    packing[place] = lane;
}

static inline void cells_of(const float *coordinates, double scale, uint32_t cells[LANES]) {
    for (size_t i = 0; i < LANES; i++) {
        cells[i] = unbounded_cell(coordinates[i], scale);
    }
}

static inline uint32_t near_lanes(struct cd_point point, const float *x, const float *y,
                                  float radius) {
    quad_bits bits = {0};
    for (int i = 0; i < 2; i++) {
        quad dx = point.x - ((const quad *)x)[i];
        quad dy = point.y - ((const quad *)y)[i];
        bits |= (dx * dx + dy * dy < radius * radius) & (quad_bits){1, 2, 4, 8} << 4 * i;
    }
    uint64_t halves[2];
    memcpy(halves, &bits, sizeof halves);
    return (uint32_t)((halves[0] | halves[1]) >> 32 | halves[0] | halves[1]);
}

/* Writes the first three whether or not they exist, which is cheaper than a mispredicted loop. */
static inline struct cd_pair *write_pairs(struct cd_pair *out, uint32_t id, const uint32_t *others,
                                          uint32_t lanes, const uint32_t *packing) {
    size_t count = 0;
    for (size_t i = 0; i < 3 || lanes; i++, lanes &= lanes - 1) {
        out[i] = (struct cd_pair){id, others[packing[i]]};
        count += lanes != 0;
    }
    return out + count;
}
#endif

static inline void fill_packings(packing_table packings) {
    memset(packings, 0, sizeof(packing_table));
    for (unsigned lanes = 0; lanes < 1 << LANES; lanes++) {
        size_t packed = 0;
        for (unsigned lane = 0; lane < LANES; lane++) {
            if (lanes >> lane & 1) {
                set_packing(packings[lanes], packed++, lane);
            }
        }
    }
}

#endif
