/* What every variant shares: the allocator that it is given and the descriptor that it exports. */
#ifndef CACHEDUEL_VARIANT_H
#define CACHEDUEL_VARIANT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The release, as MAJOR * 10000 + MINOR * 100 + PATCH. It is the first field of every descriptor,
 * and cacheduel reads no further in a library that was built for another release. */
#define CD_ABI_VERSION 20000

#define CD_CACHE_LINE 64

/* Outlives every state that is created with it. */
struct cd_allocator {
    /* `bytes` is above zero and `alignment` a power of two up to 4096. NULL if out of memory. */
    void *(*allocate)(void *context, size_t bytes, size_t alignment);
    /* `bytes` is what the block was allocated with. */
    void (*release)(void *context, void *block, size_t bytes);
    void *context;
};

/* An uninitialised array. NULL always means out of memory, even for an empty one. */
static inline void *cd_allocate_aligned(const struct cd_allocator *allocator, size_t count,
                                        size_t size, size_t alignment) {
    if (count > SIZE_MAX / size) {
        return NULL;
    }
    return allocator->allocate(allocator->context, count ? count * size : 1, alignment);
}

/* Aligned as malloc would align it. */
static inline void *cd_allocate(const struct cd_allocator *allocator, size_t count, size_t size) {
    return cd_allocate_aligned(allocator, count, size, 16);
}

static inline void *cd_allocate_zeroed(const struct cd_allocator *allocator, size_t count,
                                       size_t size) {
    void *block = cd_allocate(allocator, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

/* Takes the count and size that the block was allocated with. NULL is ignored. */
static inline void cd_release(const struct cd_allocator *allocator, void *block, size_t count,
                              size_t size) {
    if (block) {
        allocator->release(allocator->context, block, count ? count * size : 1);
    }
}

/* Returns an array with room for `needed` elements, at least doubled if it had to move. On failure
 * returns NULL and leaves `array` and `*capacity` as they were. */
static inline void *cd_reserve(const struct cd_allocator *allocator, void *array, size_t *capacity,
                               size_t needed, size_t size, size_t alignment) {
    if (array && needed <= *capacity) {
        return array;
    }
    size_t larger = needed > 2 * *capacity ? needed : 2 * *capacity;
    void *moved = cd_allocate_aligned(allocator, larger, size, alignment);
    if (!moved) {
        return NULL;
    }
    if (array) {
        memcpy(moved, array, *capacity * size);
        cd_release(allocator, array, *capacity, size);
    }
    *capacity = larger;
    return moved;
}

/* The distance in bytes between parallel arrays that share a block. It is 5 lines past a multiple
 * of 4 KiB, so that element i of each array falls in a cache set of its own. */
static inline size_t cd_staggered_stride(size_t array_bytes) {
    const size_t page = 4096;
    const size_t offset = (size_t)5 * CD_CACHE_LINE;
    return (array_bytes + page - 1 - offset) / page * page + offset;
}

enum cd_kind {
    CD_TEXTBOOK, /* as a competent programmer would write it */
    CD_TUNED,    /* as fast as we can make it */
    CD_PEER,     /* a third party's library */
    CD_USER,
};

enum cd_cpu_feature {
    CD_CPU_AVX2 = 1, /* with POPCNT, BMI1 and BMI2 */
    CD_CPU_NEON = 2,
    CD_CPU_AVX512 = 4, /* F, VL, BW, DQ and CD, as in x86-64-v4; always with CD_CPU_AVX2 */
};

/* Which path a tuned variant takes. Define CD_PORTABLE to force the one without intrinsics. */
#if defined(__AVX2__) && !defined(CD_PORTABLE)
#define CD_AVX2
#if defined(__AVX512VL__) && defined(__AVX512BW__) && defined(__AVX512DQ__)
#define CD_AVX512
#endif
#elif defined(__aarch64__) && defined(__ARM_NEON) && !defined(CD_PORTABLE)
#define CD_NEON
#endif

/* A file needs what it was compiled for, since the compiler may use that anywhere in it. */
#if defined(__AVX512F__)
#define CD_CPU_FEATURES (CD_CPU_AVX2 | CD_CPU_AVX512)
#elif defined(__AVX2__)
#define CD_CPU_FEATURES CD_CPU_AVX2
#elif defined(CD_NEON)
#define CD_CPU_FEATURES CD_CPU_NEON
#else
#define CD_CPU_FEATURES 0
#endif

struct cd_variant {
    uint32_t abi_version;
    const char *pattern;
    const char *name;
    const void *operations; /* the table that the pattern's header declares */
    uint32_t cpu_features;  /* a set of cd_cpu_feature */
    enum cd_kind kind;
    const char *summary;
    const char *library;  /* that it wraps, with its version */
    const char *untraced; /* the accesses that happen in code which came compiled */
    /* Some of its memory is not from the given allocator, so `heap` does not place that. */
    bool allocates_elsewhere;
    const char *missing; /* if it was not built: what to do about that */
    const char *loses;   /* where or why a rival beats it */
    const char *phrase;  /* what it is, in a few plain words, for the summary of a run */
};

/* A macro's value as a string, for versions. */
#define CD_TEXT(macro) CD_TEXT_OF(macro)
#define CD_TEXT_OF(value) #value

#ifdef __cplusplus
#define CD_EXTERN extern "C"
#else
#define CD_EXTERN extern
#endif

/* A library that hides its symbols must still show its descriptors. */
#ifdef __ELF__
#define CD_VISIBLE __attribute__((visibility("default")))
#elif defined(_WIN32)
#define CD_VISIBLE __declspec(dllexport)
#else
#define CD_VISIBLE
#endif

/* Defines the descriptor cd_variant_PATTERN_NAME. The fields from `kind` on follow by name. */
#define CD_VARIANT(PATTERN, NAME, OPERATIONS, ...)                                                 \
    CD_EXTERN CD_VISIBLE const struct cd_variant cd_variant_##PATTERN##_##NAME;                    \
    const struct cd_variant cd_variant_##PATTERN##_##NAME = {.abi_version = CD_ABI_VERSION,        \
                                                             .pattern = #PATTERN,                  \
                                                             .name = #NAME,                        \
                                                             .operations = &(OPERATIONS),          \
                                                             .cpu_features = CD_CPU_FEATURES,      \
                                                             __VA_ARGS__}

#endif
