/* A duel of your own code. A file that has two or more cases of one pattern races them:
 *
 *     CD_CASE(flow, by_rows, .create = create, .frame = flood, .answer = answer, .destroy = free);
 *     CD_CLASS(flow, by_tiles, TiledMap);
 *
 *     cacheduel run --add flow.cpp
 *
 * The first case is the baseline, and the others must give its answers. Each case runs in a copy
 * of the file, so cases share no globals. `cacheduel new duel NAME` writes a starter. */
#ifndef CACHEDUEL_DUEL_H
#define CACHEDUEL_DUEL_H

#include "variant.h"

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define CD_MICROSOFT_COMPILER
#define CD_NEVER_RETURNS __declspec(noreturn)
#define CD_UNREACHABLE() __assume(0)
#define CD_MAY_BE_UNUSED
#else
#define CD_NEVER_RETURNS __attribute__((noreturn))
#define CD_UNREACHABLE() __builtin_unreachable()
#define CD_MAY_BE_UNUSED __attribute__((unused))
#endif

enum cd_answer_type { CD_BYTES, CD_INTEGERS, CD_FLOATS, CD_DOUBLES };

/* Valid from `create` to `destroy`. Use it through the functions below. */
struct cd_duel {
    size_t size, frame;
    uint64_t seed, random_state;
    void (*begin_phase)(struct cd_duel *duel, const char *name); /* NULL in a timed sample */
    double (*parameter)(struct cd_duel *duel, const char *name);
    void (*answer)(struct cd_duel *duel, const char *name, enum cd_answer_type type,
                   const void *values, size_t count);
    void (*stop)(struct cd_duel *duel, const char *why, bool is_failure);
};

/* The value of --n. */
static inline size_t cd_size(const struct cd_duel *duel) {
    return duel->size;
}

static inline uint64_t cd_seed(const struct cd_duel *duel) {
    return duel->seed;
}

/* Counts from 0. */
static inline size_t cd_frame_number(const struct cd_duel *duel) {
    return duel->frame;
}

/* It searches by name, so call it in `create` and keep the value. */
static inline double cd_parameter(struct cd_duel *duel, const char *name) {
    return duel->parameter(duel, name);
}

/* How many threads the case may keep busy, the calling one included. */
static inline size_t cd_threads(struct cd_duel *duel) {
    return (size_t)duel->parameter(duel, "threads");
}

/* SplitMix64, from the seed. Every case draws the same numbers. */
static inline uint64_t cd_random(struct cd_duel *duel) {
    uint64_t bits = duel->random_state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* At least 0, and below 1. */
static inline float cd_random_float(struct cd_duel *duel) {
    return (float)(cd_random(duel) >> 40) / (float)(1 << 24);
}

/* In `frame`, on the calling thread: a part begins, which gets its own time and misses. */
static inline void cd_phase(struct cd_duel *duel, const char *name) {
    if (duel->begin_phase) {
        duel->begin_phase(duel, name);
    }
}

/* Makes the compiler compute what `result` points to, though nothing reads it. */
static inline void cd_keep(const void *result) {
#ifdef CD_MICROSOFT_COMPILER
    static const void *volatile kept;
    kept = result;
    _ReadWriteBarrier();
#else
    __asm__ volatile("" : : "r"(result) : "memory");
#endif
}

/* In `answer`. Calls with the same name add up, so a case can answer piece by piece, in an order
 * that is not that of its memory. Bytes and integers must equal the first case's. Floats and
 * doubles must too, or be within --tolerance. */
static inline void cd_answer_bytes(struct cd_duel *duel, const char *name, const void *bytes,
                                   size_t count) {
    duel->answer(duel, name, CD_BYTES, bytes, count);
}

static inline void cd_answer_integer(struct cd_duel *duel, const char *name, int64_t value) {
    duel->answer(duel, name, CD_INTEGERS, &value, 1);
}

static inline void cd_answer_floats(struct cd_duel *duel, const char *name, const float *values,
                                    size_t count) {
    duel->answer(duel, name, CD_FLOATS, values, count);
}

static inline void cd_answer_doubles(struct cd_duel *duel, const char *name, const double *values,
                                     size_t count) {
    duel->answer(duel, name, CD_DOUBLES, values, count);
}

/* Leaves the case out of this duel, as for a size that it cannot take. */
CD_NEVER_RETURNS static inline void cd_skip(struct cd_duel *duel, const char *why) {
    duel->stop(duel, why, false);
    CD_UNREACHABLE();
}

CD_NEVER_RETURNS static inline void cd_fail(struct cd_duel *duel, const char *why) {
    duel->stop(duel, why, true);
    CD_UNREACHABLE();
}

/* The macros fill this in. Each descriptor starts with it. */
struct cd_declaration {
    uint32_t abi_version;
    const char *pattern, *name;
    const char *file; /* these two give the order in which it was declared */
    uint32_t place;
    uint32_t cpu_features;
};

/* Only `frame` is needed, and only `frame` is timed. */
struct cd_case {
    struct cd_declaration declaration;
    void *(*create)(struct cd_duel *duel);              /* returns the state */
    void (*prepare)(void *state, struct cd_duel *duel); /* makes the next frame's input */
    void (*frame)(void *state, struct cd_duel *duel);
    void (*answer)(const void *state, struct cd_duel *duel); /* after any frame */
    void (*destroy)(void *state);
    const char *summary; /* what it is, in a few plain words */
};

struct cd_parameter_range {
    struct cd_declaration declaration;
    double default_value, least, most;
    const char *summary;
    bool is_integer;
};

/* All of it is optional. */
struct cd_pattern {
    struct cd_declaration declaration;
    const char *item, *items; /* what --n counts: "tile", and "tiles" unless an s will do */
    const char *question;     /* that the duel answers, for its summary */
    size_t least_size, most_size, size_multiple; /* the values of --n that the cases can take */
};

/* Only its address matters. It is not constant, so that no linker merges those of two files. */
CD_MAY_BE_UNUSED static char cd_this_file[1];

#define CD_DECLARE(TYPE, SYMBOL, PATTERN, NAME, ...)                                               \
    CD_EXTERN CD_VISIBLE const struct TYPE SYMBOL;                                                 \
    const struct TYPE SYMBOL = {.declaration = {CD_ABI_VERSION, PATTERN, NAME, cd_this_file,       \
                                                __COUNTER__, CD_CPU_FEATURES},                     \
                                __VA_ARGS__}

/* The fields of struct cd_case follow by name. */
#define CD_CASE(PATTERN, NAME, ...)                                                                \
    CD_DECLARE(cd_case, cd_case_##PATTERN##_##NAME, #PATTERN, #NAME, __VA_ARGS__)

/* The fields of struct cd_pattern follow by name. */
#define CD_DUEL(PATTERN, ...)                                                                      \
    CD_DECLARE(cd_pattern, cd_pattern_##PATTERN, #PATTERN, #PATTERN, __VA_ARGS__)

/* A number that --set chooses, and cd_parameter reads. */
#define CD_PARAMETER(PATTERN, NAME, DEFAULT, LEAST, MOST, SUMMARY)                                 \
    CD_DECLARE(cd_parameter_range, cd_parameter_##PATTERN##_##NAME, #PATTERN, #NAME,               \
               CD_RANGE(DEFAULT, LEAST, MOST, SUMMARY), .is_integer = false)
#define CD_INTEGER_PARAMETER(PATTERN, NAME, DEFAULT, LEAST, MOST, SUMMARY)                         \
    CD_DECLARE(cd_parameter_range, cd_parameter_##PATTERN##_##NAME, #PATTERN, #NAME,               \
               CD_RANGE(DEFAULT, LEAST, MOST, SUMMARY), .is_integer = true)
#define CD_RANGE(DEFAULT, LEAST, MOST, SUMMARY)                                                    \
    .default_value = (double)(DEFAULT), .least = (double)(LEAST), .most = (double)(MOST),          \
    .summary = (SUMMARY)

#ifdef __cplusplus
#include "duel.hpp"
#endif

#endif
