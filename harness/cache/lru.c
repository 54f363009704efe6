#include "cache/lru.h"

#include "base/storage.h"

#include <assert.h>

size_t lru_table_words(const struct cache_shape *shape) {
    return shape->sets * round_up(shape->ways, LRU_LANES) * 2 + MOST_WAYS;
}

void lru_start(struct lru *lru, const struct cache_shape *shape, uint32_t *table) {
    assert(shape->ways <= MOST_WAYS);
    *lru = (struct lru){table, table + LRU_LANES, .sets = (uint32_t)shape->sets,
                        .groups = (uint32_t)divide_up(shape->ways, LRU_LANES),
                        .reciprocal = UINT64_MAX / shape->sets + 1};
    size_t slots = lru_slots(lru);
    lru->set_shift = slots & (slots - 1) ? 0 : (uint32_t)__builtin_ctzll(slots / lru->sets);
    lru->ways = table + slots;
    for (uint32_t way = 0; way < MOST_WAYS; way++) {
        table[slots + way] = way < shape->ways ? way + way / LRU_LANES * LRU_LANES : UINT32_MAX;
    }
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
