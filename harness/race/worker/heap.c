#include "race/worker/heap.h"

#include "base/os/lock.h"
#include "base/random.h"
#include "base/storage.h"

#include <stdlib.h>

/* --- The order in which a heap hands out the slots of a pool of equal blocks. */

/* Holes and the unrelated blocks between them are runs of this mean length. */
enum { MEAN_RUN = 2 };

struct hole {
    uint32_t first, length;
};

static size_t run_length(struct random *random) {
    size_t length = 1;
    while (random_below(random, MEAN_RUN) != 0) {
        length++;
    }
    return length;
}

/* What long churn leaves: half the heap is held by others, neighbours that died have merged into
 * holes, and the holes are reused in the order of those deaths, which is random. */
static size_t lay_out_aged(struct random *random, uint32_t *order, struct hole *holes,
                           size_t count) {
    size_t hole_count = 0;
    size_t span = 0;
    for (size_t left = count; left > 0; hole_count++) {
        span += run_length(random);
        size_t length = size_min(run_length(random), left);
        size_t place = random_below(random, hole_count + 1);
        holes[hole_count] = holes[place];
        holes[place] = (struct hole){(uint32_t)span, (uint32_t)length};
        span += length;
        left -= length;
    }
    for (const struct hole *hole = holes; hole < holes + hole_count; hole++) {
        for (uint32_t i = 0; i < hole->length; i++) {
            *order++ = hole->first + i;
        }
    }
    return span;
}

/* Fills `order` with `count` distinct slots, and returns how many slots the pool must span. */
static size_t lay_out_pool(enum heap_mode mode, struct random *random, uint32_t *order,
                           size_t count) {
    if (mode == HEAP_AGED) {
        struct hole *holes = must_allocate(count, sizeof *holes);
        size_t span = lay_out_aged(random, order, holes, count);
        free(holes);
        return span;
    }
    if (mode == HEAP_SHUFFLED) {
        random_permutation(random, order, count);
        return count;
    }
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)i;
    }
    return count;
}

/* Its own tables are not from malloc, whose thresholds follow the largest block that was freed. */
void age_system_heap(const struct heap_demand *demand, uint64_t seed) {
    struct random random = random_stream(seed, "layout");
    struct {
        uint32_t *order;
        void **blocks;
        size_t span;
    } pools[HEAP_SMALL_CLASSES];
    /* All are taken before any is freed, or one size would fill the holes of another. */
    for (size_t class = 0; class < HEAP_SMALL_CLASSES; class ++) {
        size_t count = demand->small_blocks[class];
        struct hole *holes = pages_map_table(count * sizeof *holes);
        pools[class].order = pages_map_table(count * sizeof(uint32_t));
        pools[class].span = lay_out_aged(&random, pools[class].order, holes, count);
        pools[class].blocks = pages_map_table(pools[class].span * sizeof(void *));
        pages_unmap(holes, count * sizeof *holes);
        for (size_t i = 0; i < pools[class].span; i++) {
            pools[class].blocks[i] = malloc(demand->small_bytes[class]);
        }
    }
    for (size_t class = 0; class < HEAP_SMALL_CLASSES; class ++) {
        for (size_t i = 0; i < demand->small_blocks[class]; i++) {
            free(pools[class].blocks[pools[class].order[i]]);
        }
        pages_unmap(pools[class].order, demand->small_blocks[class] * sizeof(uint32_t));
        pages_unmap(pools[class].blocks, pools[class].span * sizeof(void *));
    }
}

/* --- Allocation. */

/* Freed blocks are reused last in, first out, by size class, as in the fast path of any malloc.
 * New ones are cut in address order, except small ones in an aged or shuffled heap, which come from
 * pools. Pages are never given back, and a heap that becomes empty starts over. */

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)0)
#endif

enum {
    LINEAR = HEAP_SMALL_CLASSES,
    SUPPLY_COUNT = LINEAR + 1,
    STEPS_PER_DOUBLING = 16,
    CLASS_COUNT = HEAP_SMALL_CLASSES + 64 * STEPS_PER_DOUBLING,
    SMALLEST_REGION = 1 << 16,
    SMALLEST_POOL = 16,
    LARGEST_POOL = 1 << 28,
    MOST_PAGES_SKIPPED = 32,
    LONGEST_GUARD = 256,
    GUARD_BYTE = 0xd6,
};

struct region {
    struct region *next;
    char *pages;
    size_t mapped;
    char *start;     /* some pages in, so that each process tries other addresses */
    size_t capacity; /* bytes, or the blocks of a pool */
    size_t taken;
    size_t reach;    /* the bytes from `start` that may have been touched */
    uint32_t *order; /* of a pool's slots */
};

/* Regions that are used up in turn. */
struct supply {
    struct region *first, *current;
    size_t capacity;
    size_t taken; /* blocks, from a pool */
};

struct free_block {
    struct free_block *next;
};

struct heap {
    struct cd_allocator allocator;
    struct lock lock;
    struct heap_usage usage;
    struct heap_settings settings;
    struct random layout, gaps;
    struct supply supplies[SUPPLY_COUNT]; /* a pool for each small class, then the linear one */
    struct free_block *free_lists[CLASS_COUNT];
};

struct size_class {
    size_t index, bytes;
};

static struct size_class class_of(size_t bytes) {
    if (bytes <= HEAP_LARGEST_SMALL) {
        size_t granules = divide_up(bytes, HEAP_GRANULE);
        return (struct size_class){granules - 1, granules * HEAP_GRANULE};
    }
    size_t magnitude = (size_t)(63 - __builtin_clzll(bytes - 1));
    size_t step = ((size_t)1 << magnitude) / STEPS_PER_DOUBLING;
    size_t steps = divide_up(bytes, step);
    return (struct size_class){
        HEAP_SMALL_CLASSES + (magnitude - 1) * STEPS_PER_DOUBLING + steps - 1, steps * step};
}

/* The room behind a block of this size class. It keeps a pool's blocks as aligned as they were. */
static size_t guard_for(const struct heap *heap, size_t class_bytes) {
    if (heap->settings.purpose != HEAP_VERIFIED) {
        return 0;
    }
    return class_bytes <= HEAP_LARGEST_SMALL ? class_bytes & -class_bytes : LONGEST_GUARD;
}

static bool affords(const struct heap *heap, size_t bytes) {
    return bytes <= heap->settings.limit - size_min(heap->settings.limit, heap->usage.footprint);
}

static struct region *add_region(struct heap *heap, struct supply *supply, size_t bytes,
                                 size_t capacity, bool resident) {
    size_t skipped = random_below(&heap->layout, MOST_PAGES_SKIPPED) * SMALL_PAGE +
                     -heap->settings.header_bytes % SMALL_PAGE;
    char *pages = heap->settings.purpose == HEAP_TIMED ? pages_map(skipped + bytes, resident)
                                                       : pages_map_huge(skipped + bytes);
    if (!pages) {
        return NULL;
    }
    ASAN_POISON_MEMORY_REGION(pages, skipped + bytes);
    if (heap->settings.on_mapping) {
        heap->settings.on_mapping(heap->settings.mapping_context, pages, skipped + bytes);
    }
    struct region *region = must_allocate(1, sizeof *region);
    *region = (struct region){
        .pages = pages, .mapped = skipped + bytes, .start = pages + skipped, .capacity = capacity};
    *(supply->current ? &supply->current->next : &supply->first) = region;
    supply->current = region;
    supply->capacity += capacity;
    return region;
}

static size_t padding_for(const struct heap *heap, const void *block, size_t alignment) {
    return -((uintptr_t)block + heap->settings.header_bytes) & (alignment - 1);
}

static size_t next_offset(const struct heap *heap, const struct region *region, size_t gap,
                          size_t alignment) {
    size_t offset = region->taken + gap;
    return offset + padding_for(heap, region->start + offset, alignment);
}

static void *cut_linear(struct heap *heap, size_t class_bytes, size_t alignment) {
    size_t guard = guard_for(heap, class_bytes);
    size_t bytes = class_bytes + guard;
    /* Size classes would start all large arrays in the same cache sets. */
    size_t gap = class_bytes >= SMALL_PAGE
                     ? random_below(&heap->gaps, SMALL_PAGE / CD_CACHE_LINE) * CD_CACHE_LINE
                     : 0;
    struct supply *supply = &heap->supplies[LINEAR];
    struct region *region = supply->current;
    while (region && next_offset(heap, region, gap, alignment) + bytes > region->capacity &&
           region->next) {
        region = supply->current = region->next;
    }
    if (!region || next_offset(heap, region, gap, alignment) + bytes > region->capacity) {
        size_t expected = region ? 0 : heap->settings.expected.linear_bytes;
        size_t size = size_max(size_max(expected, supply->capacity / 4),
                               bytes + SMALL_PAGE + size_max(alignment, SMALL_PAGE)) +
                      SMALLEST_REGION;
        region = affords(heap, bytes) ? add_region(heap, supply, size, size, expected > 0) : NULL;
        if (!region) {
            return NULL;
        }
    }
    size_t offset = next_offset(heap, region, gap, alignment);
    size_t fresh = offset + bytes - size_min(offset + bytes, region->reach);
    if (!affords(heap, fresh)) {
        return NULL;
    }
    region->taken = offset + bytes;
    region->reach += fresh;
    fresh -= size_min(fresh, guard);
    heap->usage.footprint += fresh;
    heap->usage.demand.linear_bytes += fresh;
    return region->start + offset;
}

static struct region *add_pool(struct heap *heap, struct size_class class) {
    struct supply *supply = &heap->supplies[class.index];
    size_t expected = supply->first ? 0 : heap->settings.expected.small_blocks[class.index];
    size_t count = size_min(LARGEST_POOL, size_max(expected, supply->capacity / 4) + SMALLEST_POOL);
    uint32_t *order = must_allocate(count, sizeof *order);
    enum heap_mode mode = heap->settings.purpose == HEAP_DRY_RUN ? HEAP_FRESH : heap->settings.mode;
    size_t slots = lay_out_pool(mode, &heap->layout, order, count);
    size_t bytes = slots * class.bytes;
    size_t with_guards = bytes + slots * guard_for(heap, class.bytes);
    struct region *pool =
        affords(heap, bytes) ? add_region(heap, supply, with_guards, count, true) : NULL;
    if (!pool) {
        free(order);
        return NULL;
    }
    pool->order = order;
    pool->reach = with_guards;
    heap->usage.footprint += bytes + count * sizeof *order;
    return pool;
}

static void *take_from_pool(struct heap *heap, struct size_class class) {
    struct supply *supply = &heap->supplies[class.index];
    struct region *pool = supply->current;
    if (!pool || pool->taken == pool->capacity) {
        pool = pool && pool->next ? pool->next : add_pool(heap, class);
        if (!pool) {
            return NULL;
        }
        supply->current = pool;
    }
    size_t *most = &heap->usage.demand.small_blocks[class.index];
    *most = size_max(*most, ++supply->taken);
    return pool->start + pool->order[pool->taken++] * (class.bytes + guard_for(heap, class.bytes));
}

static void *take_block(struct heap *heap, size_t bytes, size_t alignment) {
    void *block = NULL;
    if (bytes <= heap->settings.limit) {
        struct size_class class = class_of(size_max(bytes, 1));
        struct free_block *reused = heap->free_lists[class.index];
        bool small = class.index < HEAP_SMALL_CLASSES;
        if (reused && padding_for(heap, reused, alignment) == 0) {
            ASAN_UNPOISON_MEMORY_REGION(reused, sizeof *reused);
            heap->free_lists[class.index] = reused->next;
            ASAN_POISON_MEMORY_REGION(reused, sizeof *reused);
            block = reused;
        } else if (small && heap->settings.mode != HEAP_FRESH &&
                   (class.bytes & (alignment - 1)) == 0) {
            block = take_from_pool(heap, class);
            heap->usage.demand.small_bytes[class.index] = bytes - heap->settings.header_bytes;
        } else {
            block = cut_linear(heap, class.bytes,
                               size_max(alignment, small ? HEAP_GRANULE : CD_CACHE_LINE));
        }
    }
    if (!block) {
        heap->usage.exhausted = true;
        return NULL;
    }
    ASAN_UNPOISON_MEMORY_REGION(block, bytes);
    heap->usage.blocks++;
    heap->usage.bytes += bytes - heap->settings.header_bytes;
    heap->usage.peak_bytes = size_max(heap->usage.peak_bytes, heap->usage.bytes);
    return block;
}

static void start_over(struct heap *heap) {
    for (size_t i = 0; i < SUPPLY_COUNT; i++) {
        struct supply *supply = &heap->supplies[i];
        supply->current = supply->first;
        supply->taken = 0;
        for (struct region *region = supply->first; region; region = region->next) {
            region->taken = 0;
        }
    }
    memset(heap->free_lists, 0, sizeof heap->free_lists);
    heap->gaps = random_stream(heap->settings.seed, "gaps");
}

static void return_block(struct heap *heap, void *block, size_t bytes) {
    struct size_class class = class_of(size_max(bytes, 1));
    struct free_block *freed = block;
    ASAN_UNPOISON_MEMORY_REGION(freed, sizeof *freed);
    freed->next = heap->free_lists[class.index];
    heap->free_lists[class.index] = freed;
    ASAN_POISON_MEMORY_REGION(block, class.bytes);
    heap->usage.bytes -= bytes - heap->settings.header_bytes;
    if (--heap->usage.blocks == 0) {
        start_over(heap);
    }
}

static void *allocate(void *context, size_t bytes, size_t alignment) {
    struct heap *heap = context;
    lock_take(&heap->lock);
    void *block = take_block(heap, bytes, alignment);
    lock_release(&heap->lock);
    return block;
}

static void release(void *context, void *block, size_t bytes) {
    struct heap *heap = context;
    lock_take(&heap->lock);
    return_block(heap, block, bytes);
    lock_release(&heap->lock);
}

/* From the end of what was asked for, so through the padding of the size class too. */
static size_t guarded_bytes(const struct heap *heap, size_t bytes) {
    size_t class_bytes = class_of(size_max(bytes, 1)).bytes;
    return size_min(class_bytes - bytes + guard_for(heap, class_bytes), LONGEST_GUARD);
}

/* These two touch the guard, which is poisoned for ASan; volatile keeps them from calling memset.
 */
__attribute__((no_sanitize("address"))) static void write_guard(const struct heap *heap,
                                                                void *block, size_t bytes) {
    for (size_t i = guarded_bytes(heap, bytes); i-- > 0;) {
        ((volatile unsigned char *)block)[bytes + i] = GUARD_BYTE;
    }
}

__attribute__((no_sanitize("address"))) static void check_guard(struct heap *heap,
                                                                const void *block, size_t bytes) {
    bool intact = true;
    for (size_t i = guarded_bytes(heap, bytes); i-- > 0;) {
        intact &= ((const volatile unsigned char *)block)[bytes + i] == GUARD_BYTE;
    }
    lock_take(&heap->lock);
    if (!intact && heap->usage.overrun_block_bytes == 0) {
        heap->usage.overrun_block_bytes = size_max(bytes - heap->settings.header_bytes, 1);
    }
    lock_release(&heap->lock);
}

static void *allocate_with_guard(void *heap, size_t bytes, size_t alignment) {
    void *block = allocate(heap, bytes, alignment);
    if (block) {
        write_guard(heap, block, bytes);
    }
    return block;
}

static void release_with_guard(void *heap, void *block, size_t bytes) {
    check_guard(heap, block, bytes);
    release(heap, block, bytes);
}

bool heap_resize(struct heap *heap, void *block, size_t bytes, size_t new_bytes) {
    if (new_bytes > heap->settings.limit || class_of(new_bytes).index != class_of(bytes).index) {
        return false;
    }
    if (heap->settings.purpose == HEAP_VERIFIED) {
        check_guard(heap, block, bytes);
        write_guard(heap, block, new_bytes);
    }
    ASAN_UNPOISON_MEMORY_REGION(block, new_bytes);
    lock_take(&heap->lock);
    heap->usage.bytes += new_bytes - bytes;
    heap->usage.peak_bytes = size_max(heap->usage.peak_bytes, heap->usage.bytes);
    lock_release(&heap->lock);
    return true;
}

struct heap *heap_create(const struct heap_settings *settings) {
    struct heap *heap = must_allocate(1, sizeof *heap);
    heap->allocator = settings->purpose == HEAP_VERIFIED
                          ? (struct cd_allocator){allocate_with_guard, release_with_guard, heap}
                          : (struct cd_allocator){allocate, release, heap};
    heap->settings = *settings;
    heap->settings.mode = settings->mode == HEAP_SYSTEM ? HEAP_AGED : settings->mode;
    heap->settings.limit = size_min(settings->limit, SIZE_MAX / 4);
    heap->layout = random_stream(settings->seed, "layout");
    start_over(heap);
    return heap;
}

void heap_destroy(struct heap *heap) {
    for (size_t i = 0; i < SUPPLY_COUNT; i++) {
        for (struct region *region = heap->supplies[i].first, *next; region; region = next) {
            next = region->next;
            ASAN_UNPOISON_MEMORY_REGION(region->pages, region->mapped);
            pages_unmap(region->pages, region->mapped);
            free(region->order);
            free(region);
        }
    }
    free(heap);
}

void heap_map_expected(struct heap *heap) {
    const struct heap_demand *expected = &heap->settings.expected;
    for (size_t i = 0; i < HEAP_SMALL_CLASSES; i++) {
        if (expected->small_blocks[i] > 0 && !heap->supplies[i].first) {
            add_pool(heap, class_of((i + 1) * HEAP_GRANULE));
        }
    }
    size_t bytes = expected->linear_bytes + SMALLEST_REGION;
    if (expected->linear_bytes > 0 && !heap->supplies[LINEAR].first) {
        add_region(heap, &heap->supplies[LINEAR], bytes, bytes, true);
    }
}

void heap_start_new_page(struct heap *heap) {
    struct region *region = heap->supplies[LINEAR].current;
    if (region) {
        region->taken += -(uintptr_t)(region->start + region->taken) % SMALL_PAGE;
    }
}

size_t heap_restart_peak(struct heap *heap) {
    lock_take(&heap->lock);
    size_t peak = heap->usage.peak_bytes;
    heap->usage.peak_bytes = heap->usage.bytes;
    lock_release(&heap->lock);
    return peak;
}

const struct cd_allocator *heap_allocator(const struct heap *heap) {
    return &heap->allocator;
}

const struct heap_usage *heap_usage(const struct heap *heap) {
    return &heap->usage;
}

void heap_visit(const struct heap *heap, memory_visitor visit, void *context) {
    for (size_t i = 0; i < SUPPLY_COUNT; i++) {
        for (const struct region *region = heap->supplies[i].first; region; region = region->next) {
            visit(context, region->start, region->reach);
        }
    }
}
