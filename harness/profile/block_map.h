/* Ranges of addresses, found by any address within them. Adding or removing one takes the same time
 * however many there are, and however large.
 *
 * Each size class cuts memory into regions that are as large as its largest block, and lists a
 * region's blocks by the 64th of it in which they start. */
#ifndef HARNESS_PROFILE_BLOCK_MAP_H
#define HARNESS_PROFILE_BLOCK_MAP_H

#include "base/hash_map.h"
#include "cache/slabs.h"

#include <stdbool.h>

enum { SIZE_CLASSES = 7, RECENT_DISTRICTS = 4096 };

#define LARGEST_BLOCK (UINT64_C(1) << 44)

/* One that has been removed can still be read. It has no bytes until it is used again. */
struct memory_block {
    uint64_t start, bytes;
    struct origin *origin;
    struct memory_block *next; /* in its list, or among the spares */
    uint64_t time;
    uint64_t serial : 63; /* higher for a later one */
    uint64_t has_watches : 1;
};

/* Set the first, and leave the rest zero. */
struct block_map {
    void (*on_removal)(const struct memory_block *block);
    size_t counts[SIZE_CLASSES];
    unsigned classes;            /* a bit for each that has blocks */
    struct memory_block *latest; /* or NULL */
    uint64_t serial;
    struct hash_map districts;
    struct block_district *recent[RECENT_DISTRICTS];
    struct memory_block *spares;
    struct slabs slabs;
};

/* NULL if none overlaps those bytes, which lie within a cache line. Of a block that was carved out
 * of another, or that was laid over one whose end was missed, the later wins. */
struct memory_block *block_in(struct block_map *map, uint64_t start, uint64_t bytes);

static inline struct memory_block *block_at(struct block_map *map, uint64_t address) {
    return block_in(map, address, 1);
}

/* The smallest that starts there, or NULL. */
struct memory_block *block_starting_at(struct block_map *map, uint64_t start);

/* Replaces those of about its size that it overlaps. */
struct memory_block *add_block(struct block_map *map, uint64_t start, uint64_t bytes);
void remove_block(struct block_map *map, struct memory_block *block);
void remove_blocks_in(struct block_map *map, uint64_t start, uint64_t bytes);

void block_map_free(struct block_map *map);

#endif
