/* From 64-bit keys to pointers, by open addressing. Nothing is ever removed. A key of several parts
 * is their digest. */
#ifndef HARNESS_BASE_HASH_MAP_H
#define HARNESS_BASE_HASH_MAP_H

#include "base/digest.h"

struct map_entry {
    uint64_t key;
    void *value; /* NULL if the entry is free */
};

/* Zero is valid and empty. */
struct hash_map {
    struct map_entry *entries;
    size_t count, capacity;
};

static inline struct map_entry *map_probe(const struct hash_map *map, uint64_t key) {
    size_t at = (size_t)(key * GOLDEN_STEP >> 32) & (map->capacity - 1);
    while (map->entries[at].key != key && map->entries[at].value) {
        at = (at + 1) & (map->capacity - 1);
    }
    return &map->entries[at];
}

static inline void *map_find(const struct hash_map *map, uint64_t key) {
    return map->capacity > 0 ? map_probe(map, key)->value : NULL;
}

/* Returns `value`, which is not NULL. */
void *map_put(struct hash_map *map, uint64_t key, void *value);
void map_free(struct hash_map *map);

#endif
