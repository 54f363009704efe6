/* From real addresses, which differ in every run, to the model's. Each block of memory gets the
 * next free pages when it is first touched, and stays in one piece. */
#ifndef HARNESS_CACHE_ADDRESS_MAP_H
#define HARNESS_CACHE_ADDRESS_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BLOCK_LIMIT = 8192, BLOCK_HINTS = 1024 };

struct block {
    uintptr_t start, bytes;
    uint64_t place; /* 0 until it is touched */
    bool stray;     /* nobody declared it */
};

/* Zero is a valid empty map. It allocates nothing, so that an allocator can call it. */
struct address_map {
    struct block blocks[BLOCK_LIMIT]; /* by address */
    size_t count;
    uint16_t recent[BLOCK_HINTS];
    uint64_t end;
};

/* Replaces any that it overlaps, which must have been freed. False if the map is full. */
bool address_map_declare(struct address_map *map, const void *start, size_t bytes);

struct block *address_map_search(struct address_map *map, uintptr_t address);

/* Makes a block around an address that is in none. NULL if the map is full. */
struct block *address_map_add_stray(struct address_map *map, uintptr_t address);

uint64_t address_map_place(struct address_map *map, struct block *block);

static inline uint16_t *address_map_hint(struct address_map *map, uintptr_t address) {
    return &map->recent[address >> 14 & (BLOCK_HINTS - 1)];
}

/* NULL if it is in no block. */
static inline struct block *address_map_find(struct address_map *map, uintptr_t address) {
    struct block *block = &map->blocks[*address_map_hint(map, address)];
    return address - block->start < block->bytes ? block : address_map_search(map, address);
}

static inline uint64_t address_map_translate(struct address_map *map, struct block *block,
                                             uintptr_t address) {
    return (block->place ? block->place : address_map_place(map, block)) + (address - block->start);
}

#endif
