#include "base/hash_map.h"

#include "base/storage.h"

#include <stdlib.h>

static void grow(struct hash_map *map) {
    struct hash_map old = *map;
    map->capacity = size_max(2 * old.capacity, 64);
    map->entries = must_allocate(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value) {
            *map_probe(map, old.entries[i].key) = old.entries[i];
        }
    }
    free(old.entries);
}

void *map_put(struct hash_map *map, uint64_t key, void *value) {
    if (3 * map->count >= map->capacity) {
        grow(map);
    }
    struct map_entry *entry = map_probe(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
    return value;
}

void map_free(struct hash_map *map) {
    free(map->entries);
    *map = (struct hash_map){0};
}
