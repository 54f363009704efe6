#include "cache/lru.h"

#include "base/os/pages.h"
#include "base/storage.h"

#include <assert.h>

static size_t table_bytes(const struct lru *lru) {
    return lru_slots(lru) * sizeof *lru->tags;
}

void lru_start(struct lru *lru, const struct cache_shape *shape) {
    assert(shape->ways <= MOST_WAYS);
    *lru = (struct lru){.sets = (uint32_t)shape->sets,
                        .groups = (uint32_t)divide_up(shape->ways, LRU_LANES),
                        .reciprocal = UINT64_MAX / shape->sets + 1};
    size_t slots = lru_slots(lru);
    lru->set_shift = slots & (slots - 1) ? 0 : (uint32_t)__builtin_ctzll(slots / lru->sets);
    for (uint32_t way = 0; way < MOST_WAYS; way++) {
        lru->ways[way] = way < shape->ways ? way + way / LRU_LANES * LRU_LANES : UINT32_MAX;
    }
    lru->tags = pages_map_table(table_bytes(lru));
    lru->times = lru->tags + LRU_LANES;
}

void lru_free(const struct lru *lru) {
    pages_unmap(lru->tags, table_bytes(lru));
}

void lru_turn_clock_back(struct lru *lru) {
    const uint32_t half = UINT32_C(1) << 31;
    for (size_t slot = 0; slot < lru_slots(lru);
         slot += slot % LRU_LANES == LRU_LANES - 1 ? LRU_LANES + 1 : 1) {
        uint32_t time = lru->times[slot];
        lru->times[slot] = time > half ? time - half : time > 0 ? LRU_TICK : 0;
    }
    lru->clock -= half;
}

struct lru_choice lru_remove(struct lru *lru, uint32_t line) {
    struct lru_choice choice = lru_choose(lru, line);
    if (choice.is_hit) {
        lru->tags[choice.slot] = lru->times[choice.slot] = 0;
    }
    return choice;
}
