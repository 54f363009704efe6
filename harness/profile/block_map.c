#include "profile/block_map.h"

#include "base/storage.h"

enum { PART_BITS = 6, PARTS = 1 << PART_BITS, SMALLEST_PART_BITS = 5, RECORDS_AT_ONCE = 1024 };

enum { REGIONS = 64, DISTRICT_PARTS = REGIONS * PARTS };

struct block_region {
    uint64_t used;               /* a bit for each list that is not empty */
    struct memory_block **lists; /* NULL until a block starts there */
};

/* Neighbouring regions, so that few are looked up and their bits lie together. */
struct block_district {
    uint64_t key;
    struct block_region regions[REGIONS];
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
static inline struct block_region *region_of(struct block_map *map, size_t size_class,
                                             uint64_t part) {
    uint64_t key = district_key(size_class, part);
    struct block_district **recent = &map->recent[key % RECENT_DISTRICTS];
    if (!*recent || (*recent)->key != key) {
        *recent = map_find(&map->districts, key);
    }
    return *recent ? &(*recent)->regions[part / PARTS % REGIONS] : NULL;
}

/* The blocks of a class do not overlap, so only the last one that starts by `last` can reach back
 * to `first`. */
static inline struct memory_block *find_in_class(struct block_map *map, size_t size_class,
                                                 uint64_t first, uint64_t last) {
    uint64_t part = last >> part_shift(size_class), lowest = first >> part_shift(size_class + 1);
    for (uint64_t number = part / PARTS + 1; number-- > lowest - (lowest > 0); part = PARTS - 1) {
        const struct block_region *region = region_of(map, size_class, number * PARTS);
        for (uint64_t used = region ? region->used & UINT64_MAX >> (PARTS - 1 - part % PARTS) : 0;
             used;) {
            int index = PARTS - 1 - __builtin_clzll(used);
            for (struct memory_block *block = region->lists[index]; block; block = block->next) {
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
    if (map->latest && start - map->latest->start < map->latest->bytes) {
        return map->latest; /* a block is mostly first used right after it is allocated */
    }
    struct memory_block *latest = NULL;
    for (unsigned rest = map->classes; rest; rest &= rest - 1) {
        struct memory_block *block =
            find_in_class(map, (size_t)__builtin_ctz(rest), start, start + bytes - 1);
        latest = block && (!latest || block->serial > latest->serial) ? block : latest;
    }
    return latest;
}

struct memory_block *block_starting_at(struct block_map *map, uint64_t start) {
    for (unsigned rest = map->classes; rest; rest &= rest - 1) {
        size_t size_class = (size_t)__builtin_ctz(rest);
        uint64_t part = start >> part_shift(size_class);
        const struct block_region *region = region_of(map, size_class, part);
        bool has_any = region && region->used >> part % PARTS & 1;
        for (struct memory_block *block = has_any ? region->lists[part % PARTS] : NULL; block;
             block = block->next) {
            if (block->start == start) {
                return block;
            }
        }
    }
    return NULL;
}

/* Where the block is in its list, or would be. A list has the highest start first. */
static struct memory_block **link_to(struct block_region *region, uint64_t part, uint64_t start) {
    struct memory_block **link = &region->lists[part % PARTS];
    while (*link && (*link)->start > start) {
        link = &(*link)->next;
    }
    return link;
}

void remove_block(struct block_map *map, struct memory_block *block) {
    map->on_removal(block);
    size_t size_class = size_class_of(block->bytes);
    uint64_t part = block->start >> part_shift(size_class);
    struct block_region *region = region_of(map, size_class, part);
    *link_to(region, part, block->start) = block->next;
    region->used &= ~((uint64_t)!region->lists[part % PARTS] << part % PARTS);
    map->classes &= ~((unsigned)(--map->counts[size_class] == 0) << size_class);
    block->bytes = 0;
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

static struct block_region *open_region(struct block_map *map, size_t size_class, uint64_t part) {
    struct block_region *region = region_of(map, size_class, part);
    if (!region) {
        struct block_district *district = slab_allocate(&map->slabs, sizeof *district);
        district->key = district_key(size_class, part);
        map_put(&map->districts, district->key, district);
        region = &district->regions[part / PARTS % REGIONS];
    }
    if (!region->lists) {
        region->lists = slab_allocate(&map->slabs, PARTS * sizeof(struct memory_block *));
    }
    return region;
}

struct memory_block *add_block(struct block_map *map, uint64_t start, uint64_t bytes) {
    size_t size_class = size_class_of(bytes);
    uint64_t part = start >> part_shift(size_class);
    remove_from_class(map, size_class, start, bytes);
    struct block_region *region = open_region(map, size_class, part);
    struct memory_block *block = take_record(map), **link = link_to(region, part, start);
    *block = (struct memory_block){start, bytes, .next = *link, .serial = ++map->serial};
    *link = block;
    region->used |= UINT64_C(1) << part % PARTS;
    map->counts[size_class]++;
    map->classes |= 1U << size_class;
    return map->latest = block;
}

void block_map_free(struct block_map *map) {
    map_free(&map->districts);
    slabs_free(&map->slabs);
}
