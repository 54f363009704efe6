/* The vector types of GCC and Clang, one register wide: 16 lanes with AVX-512, 8 with AVX2, and 4
 * with SSE2 or NEON. C's operators work on them lane by lane, and a comparison gives a mask of 0s
 * and -1s. */
#ifndef CACHEDUEL_VECTORS_H
#define CACHEDUEL_VECTORS_H

#include "variant.h"

#if defined(CD_AVX512)
#include <immintrin.h>
#define LANES 16
#elif defined(CD_AVX2)
#include <immintrin.h>
#define LANES 8
#elif defined(CD_NEON)
#include <arm_neon.h>
#define LANES 4
#else
#define LANES 4
#endif

typedef float floats __attribute__((vector_size(LANES * sizeof(float)), may_alias));
typedef int32_t ints __attribute__((vector_size(sizeof(floats)), may_alias));
typedef uint32_t words __attribute__((vector_size(sizeof(floats)), may_alias));

static inline floats blend(ints mask, floats yes, floats no) {
#if defined(CD_AVX2) && !defined(CD_AVX512)
    return _mm256_blendv_ps(no, yes, (floats)mask);
#else
    return (floats)((mask & (ints)yes) | (~mask & (ints)no));
#endif
}

/* In each lane, a < b ? a : b. */
static inline floats lesser_of(floats a, floats b) {
#if defined(CD_AVX512)
    return _mm512_min_ps(a, b);
#elif defined(CD_AVX2)
    return _mm256_min_ps(a, b);
#else
    return blend(a < b, a, b);
#endif
}

static inline floats greater_of(floats a, floats b) {
#if defined(CD_AVX512)
    return _mm512_max_ps(a, b);
#elif defined(CD_AVX2)
    return _mm256_max_ps(a, b);
#else
    return blend(a > b, a, b);
#endif
}

/* Bit i is set if lane i of the mask is. */
static inline uint32_t bits_of_mask(ints mask) {
#if defined(CD_AVX512)
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(CD_AVX2)
    return (uint32_t)_mm256_movemask_ps((floats)mask);
#elif defined(CD_NEON)
    return (uint32_t)vaddvq_s32(mask & (ints){1, 2, 4, 8});
#else
    uint64_t halves[2];
    mask &= (ints){1, 2, 4, 8};
    memcpy(halves, &mask, sizeof halves);
    return (uint32_t)((halves[0] | halves[1]) >> 32 | halves[0] | halves[1]);
#endif
}

/* From a byte for each lane, which is 0 or -1. */
static inline ints mask_of_bytes(const int8_t *bytes) {
#if defined(CD_AVX512)
    return (ints)_mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)bytes));
#elif defined(CD_AVX2)
    return (ints)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)bytes));
#else
    int32_t four;
    memcpy(&four, bytes, sizeof four);
    return (four & (ints){1, 1 << 8, 1 << 16, 1 << 24}) != 0;
#endif
}

/* Bit i is set if byte i of the 16 is `wanted`. They need not be aligned. */
static inline uint32_t bits_of_bytes_equal_to(const uint8_t *bytes, uint8_t wanted) {
#if defined(CD_AVX2)
    return (uint32_t)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)bytes), _mm_set1_epi8((char)wanted)));
#else
    uint8_t __attribute__((vector_size(16))) all;
    memcpy(&all, bytes, sizeof all);
    __typeof__(all) equal = (__typeof__(all))(all == wanted);
    uint64_t halves[2];
    memcpy(halves, &equal, sizeof halves);
    /* Each byte keeps a bit of its own, and the product adds them up in its top byte. */
    const uint64_t own_bits = UINT64_C(0x8040201008040201);
    const uint64_t ones = UINT64_C(0x0101010101010101);
    return (uint32_t)((halves[0] & own_bits) * ones >> 56 |
                      (halves[1] & own_bits) * ones >> 56 << 8);
#endif
}

#endif
