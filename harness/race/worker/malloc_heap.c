#include "race/worker/malloc_heap.h"

#include "base/os/lock.h"
#include "base/os/malloc_hooks.h"
#include "race/worker/supervisor.h"

#include <stdatomic.h>

/* As in glibc, a block has 8 bytes in front of it, so it takes the room that it would there. They
 * hold its size and a mark, which the heap's free list overwrites. */
enum { HEADER_BYTES = 8, SIZE_BITS = 48, LIVE_MARK = 0xb10c };

/* Which heap each page belongs to, in two levels. An entry is a place in `heaps`, from 1. */
enum { ADDRESS_BITS = 48, PAGE_BITS = 12, LEAF_BITS = 18, HEAP_LIMIT = 256 };

static uint8_t *page_owners[(size_t)1 << (ADDRESS_BITS - PAGE_BITS - LEAF_BITS)];
static struct malloc_heap heaps[HEAP_LIMIT];
static size_t heap_count;
static const struct malloc_heap *_Atomic selected;

static void claim_pages(void *owner, const void *start, size_t bytes) {
    uintptr_t last = ((uintptr_t)start + bytes - 1) >> PAGE_BITS;
    for (uintptr_t page = (uintptr_t)start >> PAGE_BITS; page <= last; page++) {
        uint8_t **leaf = &page_owners[page >> LEAF_BITS];
        *leaf = *leaf ? *leaf : pages_map((size_t)1 << LEAF_BITS, false);
        if (!*leaf) {
            out_of_memory();
        }
        (*leaf)[page % (1U << LEAF_BITS)] = (uint8_t)((struct malloc_heap *)owner - heaps);
    }
}

/* NULL for a block of the system's. */
static const struct malloc_heap *owner_of(const void *block) {
    uintptr_t page = (uintptr_t)block >> PAGE_BITS;
    const uint8_t *leaf =
        page >> LEAF_BITS < COUNT_OF(page_owners) ? page_owners[page >> LEAF_BITS] : NULL;
    uint8_t index = leaf ? leaf[page % (1U << LEAF_BITS)] : 0;
    return index ? &heaps[index] : NULL;
}

/* --- What a case holds outside its heap. */

struct outside_block {
    const struct malloc_heap *owner;
    const char *start, *end;
    enum outside_kind kind;
};

/* As many as Linux allows a process mappings. */
static struct outside_block outside[1 << 16];
static size_t outside_count;
static struct lock outside_lock;

static void add_outside(struct outside_block block) {
    if (block.start < block.end && outside_count < COUNT_OF(outside)) {
        outside[outside_count++] = block;
    }
}

static void forget_outside(const void *start, size_t bytes) {
    const char *first = start, *end = first + bytes;
    lock_take(&outside_lock);
    for (size_t i = outside_count; i-- > 0;) {
        struct outside_block block = outside[i];
        if (block.start < end && first < block.end) {
            outside[i] = outside[--outside_count];
            if (block.kind == OUTSIDE_MAPPED) {
                add_outside((struct outside_block){block.owner, block.start, first});
                add_outside((struct outside_block){block.owner, end, block.end});
            }
        }
    }
    lock_release(&outside_lock);
}

static void note_outside(const char *start, size_t bytes, enum outside_kind kind) {
    const struct malloc_heap *heap = atomic_load_explicit(&selected, memory_order_acquire);
    if (heap && !harness_is_allocating && (kind == OUTSIDE_MAPPED || heap->is_loaded)) {
        forget_outside(start, bytes); /* a mapping may replace others */
        lock_take(&outside_lock);
        add_outside((struct outside_block){heap, start, start + bytes, kind});
        lock_release(&outside_lock);
    }
}

static void note_mapping(const void *start, size_t bytes) {
    note_outside(start, bytes, OUTSIDE_MAPPED);
}

static void note_loaders_block(const void *block, size_t bytes) {
    const size_t least_array_bytes = 256; /* the smaller ones are mostly its own records */
    if (bytes >= least_array_bytes) {
        note_outside(block, bytes, OUTSIDE_THREAD_LOCAL);
    }
}

/* Without the lock, since a visitor may allocate. The case is not running. */
void malloc_heap_visit_outside(const struct malloc_heap *heap, enum outside_kind kind,
                               memory_visitor visit, void *context) {
    for (size_t i = 0; i < outside_count; i++) {
        if (outside[i].owner == heap && outside[i].kind == kind) {
            visit(context, outside[i].start, (size_t)(outside[i].end - outside[i].start));
        }
    }
}

/* --- Serving malloc. */

static void *write_header(uint64_t *header, size_t bytes) {
    *header = (uint64_t)LIVE_MARK << SIZE_BITS | bytes;
    return header + 1;
}

/* Apart, so that malloc and free need no room on their stack for a reason. */
__attribute__((noinline, cold)) static _Noreturn void stop(enum reason_code code, size_t bytes,
                                                           size_t limit) {
    malloc_heap_select(NULL);
    supervisor_stop((struct reason){code, .bytes = (double)bytes, .memory = (double)limit});
}

__attribute__((no_sanitize("address", "alignment"))) static size_t size_of(const void *block) {
    uint64_t header = ((const volatile uint64_t *)block)[-1];
    if (header >> SIZE_BITS != LIVE_MARK) {
        stop(REASON_BAD_FREE, 0, 0);
    }
    return header & ((UINT64_C(1) << SIZE_BITS) - 1);
}

static void *allocate_from(const struct malloc_heap *heap, size_t bytes, size_t alignment) {
    uint64_t *header =
        bytes <= heap->limit
            ? heap->allocator->allocate(heap->allocator->context, HEADER_BYTES + bytes, alignment)
            : NULL;
    if (!header) {
        stop(REASON_MALLOC_EXHAUSTED, bytes, heap->limit);
    }
    return write_header(header, bytes);
}

static void *allocate(size_t bytes, size_t alignment) {
    const struct malloc_heap *heap = atomic_load_explicit(&selected, memory_order_acquire);
    return heap && !harness_is_allocating ? allocate_from(heap, bytes, alignment) : NULL;
}

static bool release(void *block) {
    const struct malloc_heap *heap = owner_of(block);
    if (heap) {
        heap->allocator->release(heap->allocator->context, (char *)block - HEADER_BYTES,
                                 HEADER_BYTES + size_of(block));
    } else {
        forget_outside(block, 1);
    }
    return heap != NULL;
}

static void *reallocate(void *block, size_t new_bytes) {
    const struct malloc_heap *heap = owner_of(block);
    if (!heap) {
        return NULL;
    }
    size_t bytes = size_of(block);
    uint64_t *header = (uint64_t *)block - 1;
    if (new_bytes <= heap->limit &&
        heap_resize(heap->heap, header, HEADER_BYTES + bytes, HEADER_BYTES + new_bytes)) {
        return write_header(header, new_bytes);
    }
    void *moved = allocate_from(heap, new_bytes, HEAP_GRANULE);
    memcpy(moved, block, size_min(bytes, new_bytes));
    release(block);
    return moved;
}

static bool find_size(const void *block, size_t *bytes) {
    *bytes = owner_of(block) ? size_of(block) : 0;
    return owner_of(block) != NULL;
}

struct malloc_heap *malloc_heap_create(struct heap_settings settings,
                                       const struct cd_allocator *allocator) {
    static const struct malloc_hooks hooks = {
        allocate, reallocate, release, find_size, note_mapping, forget_outside, note_loaders_block};
    install_malloc_hooks(&hooks);
    assert(heap_count + 1 < HEAP_LIMIT);
    struct malloc_heap *heap = &heaps[++heap_count];
    settings.header_bytes = HEADER_BYTES;
    settings.on_mapping = claim_pages;
    settings.mapping_context = heap;
    heap->heap = heap_create(&settings);
    heap->allocator = allocator ? allocator : heap_allocator(heap->heap);
    heap->limit = size_min(settings.limit, SIZE_MAX / 4);
    return heap;
}

void malloc_heap_select(const struct malloc_heap *heap) {
    atomic_store_explicit(&selected, heap, memory_order_release);
}
