/* A set-associative cache that evicts the least recently used line of a set. Each way has the time
 * of its last use, so one search for a minimum finds either the line or the way to evict, and
 * nothing branches on which it was. */
#ifndef HARNESS_CACHE_LRU_H
#define HARNESS_CACHE_LRU_H

#include "cache/geometry.h"

#include <stdint.h>

/* Times leave room for the number of a way in their low bits. */
enum { LRU_LANES = 8, LRU_TICK = 2 * MOST_WAYS };

/* The tags of eight ways and their times make up one real cache line. A slot is the index of a tag,
 * and of its time; so half of the slots are never used. */
struct lru {
    uint32_t *tags; /* the numbers of lines, which count from 1 */
    uint32_t *times;
    uint32_t clock;
    uint32_t sets, groups; /* of LRU_LANES ways, of which the last may have too many */
    uint32_t set_shift;    /* of the slots in a set, if they and the sets are powers of two; or 0 */
    uint64_t reciprocal;   /* of the sets, since a division would cost more than all the rest */
    const uint32_t *ways;  /* each way's slot within its set, and then all ones */
};

/* How many words its table has. */
size_t lru_table_words(const struct cache_shape *shape);
/* The table is all zeros, and stays the caller's. */
void lru_start(struct lru *lru, const struct cache_shape *shape, uint32_t *table);

static inline size_t lru_slots(const struct lru *lru) {
    return (size_t)lru->sets * lru->groups * 2 * LRU_LANES;
}

/* Lines that have been idle for millions of uses then count as equally old. */
void lru_turn_clock_back(struct lru *lru);

/* There is time for a million uses between two calls. */
static inline void lru_mind_clock(struct lru *lru) {
    if (__builtin_expect(lru->clock > UINT32_MAX - (UINT32_MAX >> 3), false)) {
        lru_turn_clock_back(lru);
    }
}

static inline size_t lru_first_slot(const struct lru *lru, uint32_t line) {
    if (__builtin_expect(lru->set_shift > 0, true)) {
        return (size_t)(line & (lru->sets - 1)) << lru->set_shift;
    }
    __extension__ unsigned __int128 scaled =
        (unsigned __int128)(lru->reciprocal * line) * lru->sets;
    return (size_t)(scaled >> 64) * lru->groups * 2 * LRU_LANES;
}

static inline void lru_prefetch(const struct lru *lru, uint32_t line) {
    const uint32_t *set = lru->tags + lru_first_slot(lru, line);
    __builtin_prefetch(set, 1);
    __builtin_prefetch(set + (size_t)(lru->groups - 1) * 2 * LRU_LANES, 1);
}

struct lru_choice {
    size_t slot; /* that has the line, or else is to be evicted */
    bool is_hit;
};

typedef uint32_t lru_lanes
    __attribute__((vector_size(LRU_LANES * sizeof(uint32_t)), aligned(4), may_alias));

/* Compilers make one instruction of the loop, but GCC only if it has not unrolled it first. */
__attribute__((always_inline)) static inline void keep_lesser(lru_lanes *least,
                                                              const lru_lanes *other) {
#ifndef __clang__
#pragma GCC unroll 1
#endif
    for (size_t i = 0; i < LRU_LANES; i++) {
        (*least)[i] = (*other)[i] < (*least)[i] ? (*other)[i] : (*least)[i];
    }
}

__attribute__((always_inline)) static inline struct lru_choice lru_choose(const struct lru *lru,
                                                                          uint32_t line) {
    size_t first = lru_first_slot(lru, line);
    const lru_lanes *tags = (const lru_lanes *)(lru->tags + first),
                    *ways = (const lru_lanes *)lru->ways;
    const lru_lanes *times = (const lru_lanes *)(lru->times + first);
    lru_lanes least = ((*times + LRU_TICK) & (lru_lanes)(*tags != line)) | *ways, other;
    for (size_t i = 1; __builtin_expect(i < lru->groups, false); i++) {
        other = ((times[2 * i] + LRU_TICK) & (lru_lanes)(tags[2 * i] != line)) | ways[i];
        keep_lesser(&least, &other);
    }
    other =
        (lru_lanes){least[4], least[5], least[6], least[7], least[0], least[1], least[2], least[3]};
    keep_lesser(&least, &other);
    other =
        (lru_lanes){least[2], least[3], least[0], least[1], least[6], least[7], least[4], least[5]};
    keep_lesser(&least, &other);
    uint32_t key = least[0] < least[1] ? least[0] : least[1];
    return (struct lru_choice){first + key % LRU_TICK, key < LRU_TICK};
}

static inline void lru_use(struct lru *lru, size_t slot) {
    lru->times[slot] = lru->clock += LRU_TICK;
}

/* The line is there afterwards. */
__attribute__((always_inline)) static inline struct lru_choice lru_touch(struct lru *lru,
                                                                         uint32_t line) {
    struct lru_choice choice = lru_choose(lru, line);
    lru->tags[choice.slot] = line;
    lru_use(lru, choice.slot);
    return choice;
}

struct lru_choice lru_remove(struct lru *lru, uint32_t line);

#endif
