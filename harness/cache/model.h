/* The cache model: the data caches and the TLB of each core, its prefetchers, and the pointers that
 * make one miss wait for another. The last cache is shared, unless it is the only one. A store
 * takes its line away from all other cores.
 *
 * It counts nothing itself, and has room for what its user knows of each page and each line of L1.
 * All that runs for each access is in this header, to be inlined into its user's loop. */
#ifndef HARNESS_CACHE_MODEL_H
#define HARNESS_CACHE_MODEL_H

#include "base/storage.h"
#include "cache/lru.h"
#include "cache/sparse_table.h"
#include "cache/stream.h"

#define HOT __attribute__((always_inline)) static inline
#define USUALLY(condition) __builtin_expect(condition, true)

enum {
    CORE_LIMIT = 64,
    LINE_HINTS = 1 << 12,
    RECENT_PAGES = 1 << 12,
    LINKS = 256,
    LINKED_BYTES = 64,
    REQUESTS = 4096
};

enum {
    CHAIN_LIFETIME = 256, /* in touches; a processor looks about that far ahead */
    /* Shorter chains, as from an array to an object to its part, overlap with the next item's. */
    SHORTEST_CHAIN = 3,
};

#define NO_KEY UINT64_MAX

enum {
    NO_SLOT = 2 * MOST_INNER_LINES,
    SLOT_LIMIT = NO_SLOT + 272 /* so that the arrays below do not alias */
};

/* Pages are numbered from 1 as they are first used, and their lines likewise. Those numbers stand
 * for physical addresses, so that it does not matter where the system put a program's memory. */
struct page {
    uint64_t key;
    void *data; /* the user's */
    uint32_t number;
    uint32_t tlb_entry, tlb_slot; /* the second is where that was last */
    struct stream stream;
};

/* A pointer that was loaded lately. It is laid out as a record is, so that one can be copied. */
struct link {
    uint64_t source; /* where it was, in the bits of ADDRESS_MASK */
    uint32_t unused;
    uint32_t pointer; /* its low half */
};

_Static_assert(offsetof(struct link, pointer) == POINTER_BYTE, "a record has it there");

/* What is known of each line in L1 is in arrays by its slot, which one register can reach. A mask
 * has a bit for each byte of a line, or for each 64th of a longer line. */
struct core {
    uint16_t hints[LINE_HINTS]; /* the slot that a line may be in, by its key */
    struct link links[LINKS];
    uint64_t keys[SLOT_LIMIT];    /* its address, shifted; or NO_KEY */
    uint32_t fetched[SLOT_LIMIT]; /* when, by the clock of L1 */
    uint64_t written[SLOT_LIMIT]; /* the bytes whose stores other cores have been told of */
    const void *data[SLOT_LIMIT]; /* these two are the user's */
    uint64_t used[SLOT_LIMIT];

    size_t number;
    uint32_t misses;
    bool has_prefetched;
    uint8_t chains[2 * CHAIN_LIFETIME]; /* how many misses in a row led to the one at that time */
    struct page *recent_pages[RECENT_PAGES];
    uint32_t requests[REQUESTS]; /* the low bits of the keys that the code has prefetched */
    struct hash_map pages;
    struct lru tlb, levels[LEVEL_LIMIT]; /* the private ones */
};

/* What is known of a line that several cores may hold. */
struct line_owners {
    uint64_t holders;   /* may have it; the bit of core 0 is inverted, since it may have any */
    uint64_t losers;    /* lost it to a store, and have not fetched it since */
    uint64_t written;   /* by the last core to take it */
    const void *writer; /* as announce_store was given it */
    uint8_t writing_core;
    uint8_t first_written; /* the lowest bit of that store */
    uint8_t transfers;     /* these two are the user's */
    uint32_t frame;
};

struct model {
    struct geometry geometry;
    unsigned shifts[LEVEL_LIMIT]; /* of the line sizes */
    bool has_one_line_size;
    size_t private_levels, core_count;
    struct core *cores[CORE_LIMIT];
    struct lru shared; /* without tags if there is none */
    struct sparse_table owners;
    struct hash_map page_numbers, tlb_entries;
    struct slabs slabs;
};

void model_start(struct model *model, const struct geometry *geometry);
void model_free(struct model *model);

/* Makes it on first use. Core 0 is always there. */
struct core *core_numbered(struct model *model, size_t number);

/* Takes the line out of every cache, but leaves its page in the TLB. */
void model_flush(struct model *model, uint64_t address);

/* Must be called after every 100,000 touches at most. */
HOT void mind_clocks(struct model *model, struct core *core) {
    for (size_t level = 0; level < model->private_levels; level++) {
        lru_mind_clock(&core->levels[level]);
    }
    lru_mind_clock(&core->tlb);
    lru_mind_clock(&model->shared);
}

/* So that core_hit finds each line only after begin_miss has. */
void forget_hints(struct core *core);

/* --- The part of a touch that is in one line, and within 64 bytes of that line. */

struct line_part {
    uint64_t address;      /* of its first byte */
    uint64_t of_touch;     /* its bytes, as the touch has them */
    uint64_t used, stored; /* from the start of the line or of those 64 bytes */
};

/* Takes the first part of `*rest`, which starts as the touch's used bytes. */
HOT struct line_part next_part(const struct touch *touch, uint64_t *rest, unsigned line_shift) {
    size_t span = size_min((size_t)1 << line_shift, 64), first = (size_t)__builtin_ctzll(*rest);
    size_t offset = (touch->address + first) & (span - 1);
    uint64_t bytes = *rest & UINT64_MAX >> (64 - span + offset) << first;
    *rest &= ~bytes;
    return (struct line_part){touch->address + first, bytes, bytes >> first << offset,
                              (bytes & touch->stored) >> first << offset};
}

/* From `used` or `stored` of a part at that address. */
static inline uint64_t mask_in_line(uint64_t bytes, uint64_t address, unsigned line_shift) {
    uint64_t mask = 0, start = address & ((UINT64_C(1) << line_shift) - 1) & ~UINT64_C(63);
    for (; line_shift > 6 && bytes; bytes &= bytes - 1) {
        mask |= UINT64_C(1) << ((start + (uint64_t)__builtin_ctzll(bytes)) >> (line_shift - 6));
    }
    return mask | bytes;
}

/* --- Accesses. */

struct page *find_page(struct model *model, struct core *core, uint64_t address);

HOT struct page *page_at(struct model *model, struct core *core, uint64_t address) {
    struct page *page = core->recent_pages[address / SMALL_PAGE % RECENT_PAGES];
    return USUALLY(page && page->key == address / SMALL_PAGE) ? page
                                                              : find_page(model, core, address);
}

static inline uint32_t line_number(const struct page *page, uint64_t address, unsigned line_shift) {
    return (uint32_t)(((uint64_t)page->number * SMALL_PAGE + address % SMALL_PAGE) >> line_shift);
}

/* The line's slot. NO_SLOT if it is not in L1, or only takes longer to find. */
HOT size_t core_hit(struct core *core, uint64_t key) {
    size_t slot = core->hints[key % LINE_HINTS];
    if (core->keys[slot] != key) {
        return NO_SLOT;
    }
    lru_use(core->levels, slot);
    return slot;
}

static inline void note_prefetch(struct core *core, uint64_t key) {
    core->requests[key % REQUESTS] = (uint32_t)key;
    core->has_prefetched = true;
}

HOT struct link *link_for(struct core *core, uint32_t pointer) {
    return &core->links[pointer / LINKS % LINKS];
}

HOT void note_pointer(struct core *core, uint64_t source, uint32_t pointer) {
    *link_for(core, pointer) = (struct link){source, .pointer = pointer};
}

HOT void note_pointer_in_record(struct core *core, const uint64_t *record) {
    memcpy(link_for(core, pointer_in_record(record)), record, sizeof(struct link));
}

/* When the line was fetched that a pointer lately came from, or else a time long ago. An address
 * that is computed from an index or a hash is not followed. */
HOT uint32_t time_of_source(struct core *core, uint32_t pointer, unsigned line_shift) {
    const struct link *link = link_for(core, pointer);
    uint64_t key = (link->source & ADDRESS_MASK) >> line_shift;
    size_t slot = core->hints[key % LINE_HINTS];
    bool is_known = ((link->pointer ^ pointer) < LINKED_BYTES) & (core->keys[slot] == key);
    return core->fetched[slot] - ((uint32_t)!is_known << 31);
}

/* --- A miss has two halves. Nothing in L1 depends on the second, unless there are several cores.
 * So a lone core's can wait, and be served many at a time, which is far quicker. */

struct miss {
    uint64_t address;
    uint64_t start;        /* of the touch */
    struct stride *stride; /* of its site */
    struct page *page;
    uint32_t line, slot, time; /* the first is its number */
    uint32_t pointer;          /* that it went through */
    uint32_t source_time;
};

/* Has the address, the start, the stride, the page and the pointer, and gets the rest. For a line
 * that core_hit has not found. Returns false if it was in L1 after all. Otherwise the user's data
 * in its slot is still that of the line which it has evicted. */
HOT bool begin_miss(struct core *core, struct miss *miss, unsigned line_shift) {
    uint64_t key = miss->address >> line_shift;
    miss->line = line_number(miss->page, miss->address, line_shift);
    struct lru_choice choice = lru_touch(core->levels, miss->line);
    miss->source_time = time_of_source(core, miss->pointer, line_shift);
    core->hints[key % LINE_HINTS] = (uint16_t)choice.slot;
    miss->slot = (uint32_t)choice.slot;
    if (!USUALLY(!choice.is_hit)) {
        return false;
    }
    core->keys[choice.slot] = key;
    core->fetched[choice.slot] = miss->time = core->levels->clock;
    return true;
}

struct fetch {
    size_t missed_levels;
    enum miss_pattern pattern;
    bool missed_tlb;
    struct line_owners *taken; /* if it missed because another core had written to it */
};

/* Returns the owners if this core had lost the line. */
struct line_owners *join_holders(struct model *model, struct core *core, uint32_t line);

HOT uint32_t line_at_level(const struct model *model, const struct miss *miss, size_t level) {
    return USUALLY(model->has_one_line_size)
               ? miss->line
               : line_number(miss->page, miss->address, model->shifts[level]);
}

HOT void fetch_from_outside(struct model *model, struct core *core, const struct miss *miss,
                            bool has_threads, struct fetch *fetch) {
    size_t level = 1;
    while (level < model->private_levels &&
           !lru_touch(&core->levels[level], line_at_level(model, miss, level)).is_hit) {
        level++;
    }
    if (level == model->private_levels) {
        fetch->taken = has_threads ? join_holders(model, core, miss->line) : NULL;
        level += model->shared.tags &&
                 !lru_touch(&model->shared, line_at_level(model, miss, level)).is_hit &&
                 !fetch->taken;
    }
    fetch->missed_levels = level;
}

/* Only a miss in L1 looks here. A page whose lines stay in L1 is seldom missing from the TLB. */
HOT bool misses_tlb(struct core *core, struct page *page) {
    if (USUALLY(core->tlb.tags[page->tlb_slot] == page->tlb_entry)) {
        lru_use(&core->tlb, page->tlb_slot);
        return false;
    }
    struct lru_choice choice = lru_touch(&core->tlb, page->tlb_entry);
    page->tlb_slot = (uint32_t)choice.slot;
    return !choice.is_hit;
}

HOT bool is_streamed(struct model *model, struct core *core, struct page *page, uint64_t address,
                     unsigned line_shift) {
    bool continues = continues_stream(&page->stream, (uint32_t)(address >> line_shift),
                                      ++core->misses, line_shift);
    uint64_t ahead = address + ((uint64_t)(int64_t)page->stream.step << line_shift);
    if (!USUALLY(!(continues & ((ahead ^ address) >= SMALL_PAGE)))) {
        page_at(model, core, ahead)->stream = page->stream; /* it runs on into the next page */
    }
    return continues;
}

/* A miss waits for an earlier one if it goes through a pointer which that one has just brought. */
HOT unsigned misses_leading_to(const struct core *core, const struct miss *miss) {
    bool is_fresh = miss->time - miss->source_time < CHAIN_LIFETIME * LRU_TICK;
    return core->chains[miss->source_time / LRU_TICK % sizeof core->chains] & -(unsigned)is_fresh;
}

HOT enum miss_pattern sort_miss(struct model *model, struct core *core, const struct miss *miss,
                                bool is_taken, unsigned line_shift) {
    uint64_t key = miss->address >> line_shift;
    bool is_foreseen = is_streamed(model, core, miss->page, miss->address, line_shift);
    is_foreseen = (is_foreseen | keeps_stride(miss->stride, miss->start)) & !is_taken;
    bool is_requested = core->has_prefetched && core->requests[key % REQUESTS] == (uint32_t)key;
    if (is_requested) {
        core->requests[key % REQUESTS] = 0;
    }
    unsigned chain = misses_leading_to(core, miss);
    chain = (chain + (chain < SHORTEST_CHAIN)) & -(unsigned)!(is_foreseen | is_requested);
    core->chains[miss->time / LRU_TICK % sizeof core->chains] = (uint8_t)chain;
    return (UNFORESEEN - is_requested + (chain == SHORTEST_CHAIN)) & -(unsigned)!is_foreseen;
}

/* So that the tables of the outer caches are at hand by the time that it is served. */
HOT void prepare_to_serve(const struct model *model, const struct miss *miss) {
    if (model->shared.tags) {
        lru_prefetch(&model->shared, line_at_level(model, miss, model->private_levels));
    }
}

/* In the order in which they began, and before any later prefetch. `has_threads` says whether the
 * model has several cores. */
HOT struct fetch serve_miss(struct model *model, struct core *core, const struct miss *miss,
                            unsigned line_shift, bool has_threads) {
    struct fetch fetch = {0};
    if (has_threads) {
        core->written[miss->slot] = 0;
    }
    fetch_from_outside(model, core, miss, has_threads, &fetch);
    fetch.missed_tlb = misses_tlb(core, miss->page);
    fetch.pattern = sort_miss(model, core, miss, fetch.taken != NULL, line_shift);
    return fetch;
}

/* With several cores: for a store to bytes that are not among the slot's `written`. */
void announce_store(struct model *model, struct core *core, size_t slot, uint64_t mask,
                    const void *writer);

#endif
