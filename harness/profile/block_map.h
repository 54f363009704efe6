/* Ranges of addresses that do not overlap. Large ones are in one sorted list, and small ones in a
 * list for each page, so that neither many nor huge blocks are slow to add. */
#ifndef HARNESS_PROFILE_BLOCK_MAP_H
#define HARNESS_PROFILE_BLOCK_MAP_H

#include "base/arena.h"
#include "base/hash_map.h"

#include <stdbool.h>

enum { RECENT_BLOCK_HINTS = 1 << 14, BYTES_FOR_EACH_HINT = 32 };

struct memory_block {
    uint64_t start, bytes;
    uint32_t serial; /* changes when it is removed or used again */
    bool has_watches;
    union {
        struct origin *origin;
        struct memory_block *next_spare;
    };
    uint64_t time;
};

struct block_list {
    struct listed_block {
        uint64_t start;
        struct memory_block *block;
    } * items;
    uint32_t count, capacity;
};

/* Set the first two, and leave the rest zero. A block's record lasts as long as the arena. */
struct block_map {
    struct arena *arena;
    void (*on_removal)(const struct memory_block *block);
    struct block_list large;
    struct hash_map pages;
    size_t small_count;
    struct memory_block *spares;
    struct memory_block *recent[RECENT_BLOCK_HINTS]; /* by address; any may be NULL, or removed */
};

struct memory_block *search_blocks(const struct block_map *map, uint64_t address);

/* NULL if the address is in none. */
static inline struct memory_block *block_at(struct block_map *map, uint64_t address) {
    struct memory_block **hint = &map->recent[address / BYTES_FOR_EACH_HINT % RECENT_BLOCK_HINTS];
    return *hint && address - (*hint)->start < (*hint)->bytes
               ? *hint
               : (*hint = search_blocks(map, address));
}

/* Replaces those that it overlaps. A large one only hides small ones. */
struct memory_block *add_block(struct block_map *map, uint64_t start, uint64_t bytes);
void remove_block(struct block_map *map, struct memory_block *block);
void remove_blocks_in(struct block_map *map, uint64_t start, uint64_t bytes);

void block_map_free(struct block_map *map);

#endif
