#include "profile/block_map.h"

#include "base/storage.h"

enum { PART_BITS = 6, PARTS = 1 << PART_BITS, SMALLEST_PART_BITS = 4, RECORDS_AT_ONCE = 1024 };

enum { REGIONS = 64, DISTRICT_PARTS = REGIONS * PARTS };

/* Neighbouring regions, so that few are looked up and their bits lie together. */
struct block_district {
    uint64_t key;
    uint64_t used[REGIONS]; /* a bit for each list that is not empty */
    struct memory_block *lists[DISTRICT_PARTS];
};

static unsigned part_shift(size_t size_class) {
    return SMALLEST_PART_BITS + PART_BITS * (unsigned)size_class;
}

static size_t size_class_of(uint64_t bytes) {
    size_t size_class = 0;
    while (bytes >> part_shift(size_class + 1)) {
        size_class++;
    }
    return size_class;
}

static uint64_t district_key(size_t size_class, uint64_t part) {
    return part / DISTRICT_PARTS + (size_class << 60) +
           size_class * (RECENT_DISTRICTS / SIZE_CLASSES);
}

/* `part` counts from the start of memory. NULL if no block has ever started in its district. */
static inline struct block_district *district_of(struct block_map *map, size_t size_class,
                                                 uint64_t part) {
    uint64_t key = district_key(size_class, part);
    struct block_district **recent = &map->recent[key % RECENT_DISTRICTS];
    return *recent && (*recent)->key == key ? *recent : (*recent = map_find(&map->districts, key));
}

static inline uint64_t *used_in_region(struct block_district *district, uint64_t part) {
    return &district->used[part / PARTS % REGIONS];
}

/* NULL if it is empty, which the bits tell with fewer cache misses. */
static inline struct memory_block *list_of(struct block_district *district, uint64_t part) {
    bool is_used = district && *used_in_region(district, part) >> part % PARTS & 1;
    return is_used ? district->lists[part % DISTRICT_PARTS] : NULL;
}

/* The blocks of a class do not overlap, so only the last one that starts by `last` can reach back
 * to `first`. */
static inline struct memory_block *find_in_class(struct block_map *map, size_t size_class,
                                                 uint64_t first, uint64_t last) {
    uint64_t part = last >> part_shift(size_class), lowest = first >> part_shift(size_class + 1);
    for (uint64_t number = part / PARTS + 1; number-- > lowest - (lowest > 0); part = PARTS - 1) {
        struct block_district *district = district_of(map, size_class, number * PARTS);
        uint64_t used = district ? *used_in_region(district, number * PARTS) : 0;
        for (used &= UINT64_MAX >> (PARTS - 1 - part % PARTS); used;) {
            int index = PARTS - 1 - __builtin_clzll(used);
            for (struct memory_block *block = list_of(district, number * PARTS + (size_t)index);
                 block; block = block->next) {
                if (block->start <= last) {
                    return block->start + block->bytes > first ? block : NULL;
                }
            }
            used ^= UINT64_C(1) << index;
        }
    }
    return NULL;
}

struct memory_block *block_in(struct block_map *map, uint64_t start, uint64_t bytes) {
    struct memory_block *latest = NULL;
    for (size_t size_class = 0; size_class < SIZE_CLASSES; size_class++) {
        struct memory_block *block = map->counts[size_class] > 0
                                         ? find_in_class(map, size_class, start, start + bytes - 1)
                                         : NULL;
        latest = block && (!latest || block->serial > latest->serial) ? block : latest;
    }
    return latest;
}

struct memory_block *block_starting_at(struct block_map *map, uint64_t start) {
    for (size_t size_class = 0; size_class < SIZE_CLASSES; size_class++) {
        uint64_t part = start >> part_shift(size_class);
        struct block_district *district =
            map->counts[size_class] > 0 ? district_of(map, size_class, part) : NULL;
        for (struct memory_block *block = list_of(district, part); block; block = block->next) {
            if (block->start == start) {
                return block;
            }
        }
    }
    return NULL;
}

/* Where the block is in its list, or would be. A list has the highest start first. */
static struct memory_block **link_to(struct block_district *district, uint64_t part,
                                     uint64_t start) {
    struct memory_block **link = &district->lists[part % DISTRICT_PARTS];
    while (*link && (*link)->start > start) {
        link = &(*link)->next;
    }
    return link;
}

void remove_block(struct block_map *map, struct memory_block *block) {
    map->on_removal(block);
    size_t size_class = size_class_of(block->bytes);
    uint64_t part = block->start >> part_shift(size_class);
    struct block_district *district = district_of(map, size_class, part);
    *link_to(district, part, block->start) = block->next;
    *used_in_region(district, part) &=
        ~((uint64_t)!district->lists[part % DISTRICT_PARTS] << part % PARTS);
    map->counts[size_class]--;
    block->next = map->spares;
    map->spares = block;
}

static inline void remove_from_class(struct block_map *map, size_t size_class, uint64_t start,
                                     uint64_t bytes) {
    for (uint64_t end = start + bytes; map->counts[size_class] > 0 && end > start;) {
        struct memory_block *block = find_in_class(map, size_class, start, end - 1);
        end = block ? block->start : start;
        if (block) {
            remove_block(map, block);
        }
    }
}

void remove_blocks_in(struct block_map *map, uint64_t start, uint64_t bytes) {
    for (size_t size_class = 0; size_class < SIZE_CLASSES; size_class++) {
        remove_from_class(map, size_class, start, bytes);
    }
}

static struct memory_block *take_record(struct block_map *map) {
    if (!map->spares) {
        map->spares = slab_allocate(&map->slabs, RECORDS_AT_ONCE * sizeof *map->spares);
        for (size_t i = 0; i + 1 < RECORDS_AT_ONCE; i++) {
            map->spares[i].next = &map->spares[i + 1];
        }
    }
    struct memory_block *block = map->spares;
    map->spares = block->next;
    return block;
}

struct memory_block *add_block(struct block_map *map, uint64_t start, uint64_t bytes) {
    size_t size_class = size_class_of(bytes);
    uint64_t part = start >> part_shift(size_class);
    remove_from_class(map, size_class, start, bytes);
    struct block_district *district = district_of(map, size_class, part);
    if (!district) {
        district = slab_allocate(&map->slabs, sizeof *district);
        district->key = district_key(size_class, part);
        map_put(&map->districts, district->key, district);
    }
    struct memory_block *block = take_record(map), **link = link_to(district, part, start);
    *block = (struct memory_block){start, bytes, .next = *link, .serial = ++map->serial};
    *link = block;
    *used_in_region(district, part) |= UINT64_C(1) << part % PARTS;
    map->counts[size_class]++;
    return block;
}

void block_map_free(struct block_map *map) {
    map_free(&map->districts);
    slabs_free(&map->slabs);
}
