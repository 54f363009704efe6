/* A set-associative cache that evicts the least recently used line of a set. Each set is a ring in
 * order of use, so that a miss moves nothing. */
#ifndef HARNESS_CACHE_LRU_H
#define HARNESS_CACHE_LRU_H

#include "base/os/pages.h"
#include "base/storage.h"
#include "cache/geometry.h"

enum { LRU_LANES = 4 };

typedef uint32_t lru_lanes __attribute__((vector_size(LRU_LANES * sizeof(uint32_t)), may_alias));
typedef uint64_t lru_halves __attribute__((vector_size(sizeof(lru_lanes))));

struct lru {
    uint32_t *tags;   /* set after set; a line's number plus 1, or 0 */
    uint32_t *newest; /* the way of each set; older ones follow it, and wrap around */
    uint32_t sets, ways;
    uint32_t stride;     /* the ways, padded to whole vectors */
    uint64_t reciprocal; /* of the sets, since a division would cost more than all the rest */
};

static inline size_t lru_bytes(const struct lru *lru) {
    return (size_t)lru->sets * (lru->stride + 1) * sizeof(uint32_t);
}

static inline struct lru lru_make(const struct cache_shape *shape) {
    struct lru lru = {.sets = (uint32_t)shape->sets,
                      .ways = (uint32_t)shape->ways,
                      .stride = (uint32_t)round_up(shape->ways, LRU_LANES),
                      .reciprocal = UINT64_MAX / shape->sets + 1};
    lru.tags = pages_map_table(lru_bytes(&lru));
    lru.newest = lru.tags + (size_t)lru.sets * lru.stride;
    return lru;
}

static inline void lru_free(const struct lru *lru) {
    pages_unmap(lru->tags, lru_bytes(lru));
}

static inline size_t lru_index_of(const struct lru *lru, uint32_t line) {
    __extension__ unsigned __int128 scaled =
        (unsigned __int128)(lru->reciprocal * line) * lru->sets;
    return (size_t)(scaled >> 64);
}

static inline uint32_t *lru_set_at(const struct lru *lru, size_t index) {
    return lru->tags + index * lru->stride;
}

static inline bool tags_hold(const uint32_t *tags, size_t count, uint32_t tag) {
    lru_lanes equal = {0};
    for (size_t way = 0; way < count; way += LRU_LANES) {
        equal |= (lru_lanes)(*(const lru_lanes *)&tags[way] == tag);
    }
    return (((lru_halves)equal)[0] | ((lru_halves)equal)[1]) != 0;
}

/* The usual numbers of ways get code without a loop. */
static inline bool lru_set_holds(const struct lru *lru, const uint32_t *set, uint32_t tag) {
    return lru->stride == 8    ? tags_hold(set, 8, tag)
           : lru->stride == 16 ? tags_hold(set, 16, tag)
                               : tags_hold(set, lru->stride, tag);
}

static inline uint32_t lru_older(const struct lru *lru, uint32_t way) {
    return way + 1 == lru->ways ? 0 : way + 1;
}

/* Whether the line was there. It is now. */
__attribute__((always_inline)) static inline bool lru_touch(const struct lru *lru, uint32_t line) {
    size_t index = lru_index_of(lru, line);
    uint32_t *set = lru_set_at(lru, index);
    uint32_t way = lru->newest[index];
    uint32_t tag = line + 1;
    if (set[way] == tag) {
        return true;
    }
    if (!lru_set_holds(lru, set, tag)) {
        lru->newest[index] = way = (way ? way : lru->ways) - 1;
        set[way] = tag;
        return false;
    }
    for (uint32_t carried = tag;; way = lru_older(lru, way)) {
        uint32_t displaced = set[way];
        set[way] = carried;
        if (displaced == tag) {
            return true;
        }
        carried = displaced;
    }
}

/* Whether the line was there. Leaves its empty way as the oldest. */
static inline bool lru_remove(const struct lru *lru, uint32_t line) {
    size_t index = lru_index_of(lru, line);
    if (!lru_set_holds(lru, lru_set_at(lru, index), line + 1)) {
        return false;
    }
    lru_touch(lru, line);
    lru_set_at(lru, index)[lru->newest[index]] = 0;
    lru->newest[index] = lru_older(lru, lru->newest[index]);
    return true;
}

#endif
