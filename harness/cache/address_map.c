#include "cache/address_map.h"

#include "base/storage.h"

#include <string.h>

enum { STRAY_BYTES = 2 << 20 };

/* The first block that ends after the address. */
static size_t first_after(const struct address_map *map, uintptr_t address) {
    size_t low = 0;
    for (size_t high = map->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (map->blocks[middle].start + map->blocks[middle].bytes <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* NULL if the map is full. */
static struct block *insert(struct address_map *map, struct block block) {
    size_t first = first_after(map, block.start);
    size_t end = first;
    while (end < map->count && map->blocks[end].start < block.start + block.bytes) {
        end++;
    }
    size_t count = map->count - (end - first) + 1;
    if (count > BLOCK_LIMIT) {
        return NULL;
    }
    memmove(&map->blocks[first + 1], &map->blocks[end], (map->count - end) * sizeof block);
    map->blocks[first] = block;
    if (count < map->count) { /* a hint may point past the end */
        memset(&map->blocks[count], 0, (map->count - count) * sizeof block);
    }
    map->count = count;
    return &map->blocks[first];
}

bool address_map_declare(struct address_map *map, const void *start, size_t bytes) {
    return bytes == 0 || insert(map, (struct block){(uintptr_t)start, bytes});
}

struct block *address_map_search(struct address_map *map, uintptr_t address) {
    size_t index = first_after(map, address);
    if (index == map->count || map->blocks[index].start > address) {
        return NULL;
    }
    *address_map_hint(map, address) = (uint16_t)index;
    return &map->blocks[index];
}

struct block *address_map_add_stray(struct address_map *map, uintptr_t address) {
    size_t next = first_after(map, address);
    uintptr_t start = address - address % STRAY_BYTES;
    uintptr_t end = start + STRAY_BYTES;
    if (next > 0) {
        start = size_max(start, map->blocks[next - 1].start + map->blocks[next - 1].bytes);
    }
    if (next < map->count) {
        end = size_min(end, map->blocks[next].start);
    }
    return insert(map, (struct block){start, end - start, .stray = true});
}

uint64_t address_map_place(struct address_map *map, struct block *block) {
    /* A page apart, so that no stream runs from one block into the next. A stray block holds
     * someone else's allocations, which keep their alignment. */
    block->place = round_up(map->end, SMALL_PAGE) + SMALL_PAGE +
                   (block->stray ? block->start % SMALL_PAGE : 0);
    map->end = block->place + block->bytes;
    return block->place;
}
