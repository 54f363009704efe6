/* A set-associative cache that evicts the least recently used line of a set. */
#ifndef HARNESS_LRU_H
#define HARNESS_LRU_H

#include "geometry.h"
#include "pages.h"
#include "storage.h"

#include <string.h>

struct lru {
    uint32_t *tags; /* set after set, each newest first; a line's number plus 1, or 0 */
    uint32_t sets, ways;
    uint64_t reciprocal; /* of the sets, since a division would cost more than all the rest */
};

static inline struct lru lru_make(const struct cache_shape *shape) {
    return (struct lru){pages_map_table(shape_lines(shape) * sizeof(uint32_t)),
                        (uint32_t)shape->sets, (uint32_t)shape->ways, UINT64_MAX / shape->sets + 1};
}

static inline void lru_free(const struct lru *lru) {
    pages_unmap(lru->tags, (size_t)lru->sets * lru->ways * sizeof *lru->tags);
}

static inline uint32_t *lru_set_of(const struct lru *lru, uint32_t line) {
    __extension__ unsigned __int128 scaled =
        (unsigned __int128)(lru->reciprocal * line) * lru->sets;
    return lru->tags + (size_t)(scaled >> 64) * lru->ways;
}

/* Whether the line was there. It is now. */
static inline bool lru_touch(const struct lru *lru, uint32_t line) {
    uint32_t *set = lru_set_of(lru, line);
    uint32_t carried = line + 1;
    for (const uint32_t *end = set + lru->ways; set < end; set++) {
        uint32_t displaced = *set;
        *set = carried;
        if (displaced == line + 1) {
            return true;
        }
        carried = displaced;
    }
    return false;
}

static inline void lru_remove(const struct lru *lru, uint32_t line) {
    uint32_t *set = lru_set_of(lru, line);
    for (size_t way = 0; way < lru->ways; way++) {
        if (set[way] == line + 1) {
            memmove(&set[way], &set[way + 1], (lru->ways - way - 1) * sizeof *set);
            set[lru->ways - 1] = 0;
        }
    }
}

#endif
