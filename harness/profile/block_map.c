#include "profile/block_map.h"

#include "base/storage.h"

enum { LARGEST_SMALL_BLOCK = 8 * SMALL_PAGE, RECORDS_AT_ONCE = 1024 };

static size_t count_up_to(const struct block_list *list, uint64_t address) {
    size_t index = 0;
    for (size_t count = list->count; count > 1; count -= count / 2) {
        index += list->items[index + count / 2].start <= address ? count / 2 : 0;
    }
    return index + (list->count > 0 && list->items[index].start <= address);
}

/* The last that overlaps the range, or NULL. */
static struct memory_block *find_in(const struct block_list *list, uint64_t first, uint64_t last) {
    size_t count = list ? count_up_to(list, last) : 0;
    struct memory_block *block = count > 0 ? list->items[count - 1].block : NULL;
    return block && first < block->start + block->bytes ? block : NULL;
}

struct memory_block *search_blocks(const struct block_map *map, uint64_t address) {
    struct memory_block *large = find_in(&map->large, address, address);
    return large ? large : find_in(map_find(&map->pages, address / SMALL_PAGE), address, address);
}

static void insert(struct block_list *list, struct memory_block *block) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 4;
        list->items = realloc(list->items, list->capacity * sizeof *list->items);
        if (!list->items) {
            out_of_memory();
        }
    }
    size_t at = count_up_to(list, block->start);
    memmove(&list->items[at + 1], &list->items[at], (list->count++ - at) * sizeof *list->items);
    list->items[at] = (struct listed_block){block->start, block};
}

static void erase(struct block_list *list, const struct memory_block *block) {
    size_t after = count_up_to(list, block->start);
    memmove(&list->items[after - 1], &list->items[after],
            (list->count-- - after) * sizeof *list->items);
}

void remove_block(struct block_map *map, struct memory_block *block) {
    map->on_removal(block);
    if (block->bytes > LARGEST_SMALL_BLOCK) {
        erase(&map->large, block);
    } else {
        for (uint64_t page = block->start / SMALL_PAGE;
             page <= (block->start + block->bytes - 1) / SMALL_PAGE; page++) {
            erase(map_find(&map->pages, page), block);
        }
        map->small_count--;
    }
    block->serial++;
    block->bytes = 0;
    block->next_spare = map->spares;
    map->spares = block;
}

static void remove_listed(struct block_map *map, const struct block_list *list, uint64_t start,
                          uint64_t bytes) {
    for (struct memory_block *block; (block = find_in(list, start, start + bytes - 1));) {
        remove_block(map, block);
    }
}

void remove_blocks_in(struct block_map *map, uint64_t start, uint64_t bytes) {
    remove_listed(map, &map->large, start, bytes);
    for (uint64_t page = start / SMALL_PAGE;
         map->small_count > 0 && page <= (start + bytes - 1) / SMALL_PAGE; page++) {
        remove_listed(map, map_find(&map->pages, page), start, bytes);
    }
}

static struct memory_block *take_record(struct block_map *map) {
    if (!map->spares) {
        map->spares = arena_allocate(map->arena, RECORDS_AT_ONCE, sizeof *map->spares);
        for (size_t i = 0; i + 1 < RECORDS_AT_ONCE; i++) {
            map->spares[i].next_spare = &map->spares[i + 1];
        }
    }
    struct memory_block *block = map->spares;
    map->spares = block->next_spare;
    return block;
}

struct memory_block *add_block(struct block_map *map, uint64_t start, uint64_t bytes) {
    if (bytes > LARGEST_SMALL_BLOCK) {
        remove_listed(map, &map->large, start, bytes);
    } else {
        remove_blocks_in(map, start, bytes);
    }
    struct memory_block *block = take_record(map);
    *block = (struct memory_block){start, bytes, block->serial};
    if (bytes > LARGEST_SMALL_BLOCK) {
        insert(&map->large, block);
        /* A hint may still lead to a small block that this one hides. */
        for (size_t i = 0; i < size_min(bytes / BYTES_FOR_EACH_HINT + 2, RECENT_BLOCK_HINTS); i++) {
            map->recent[(start / BYTES_FOR_EACH_HINT + i) % RECENT_BLOCK_HINTS] = NULL;
        }
        return block;
    }
    for (uint64_t page = start / SMALL_PAGE; page <= (start + bytes - 1) / SMALL_PAGE; page++) {
        struct block_list *list = map_find(&map->pages, page);
        insert(list ? list
                    : map_put(&map->pages, page, arena_allocate(map->arena, 1, sizeof *list)),
               block);
    }
    map->small_count++;
    map->recent[start / BYTES_FOR_EACH_HINT % RECENT_BLOCK_HINTS] = block;
    return block;
}

void block_map_free(struct block_map *map) {
    for (size_t i = 0; i < map->pages.capacity; i++) {
        const struct block_list *list = map->pages.entries[i].value;
        free(list ? list->items : NULL);
    }
    map_free(&map->pages);
    free(map->large.items);
}
