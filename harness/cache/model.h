/* The cache model: the data caches and the TLB of each core, its prefetchers, and the pointers that
 * make one miss wait for another. The last cache is shared, unless it is the only one. A store
 * takes its line away from all other cores.
 *
 * It counts nothing itself, and has room for what its user knows of each page and each line of L1.
 * All that concerns L1 is in this header, to be inlined into its user's loop, and misses.c has the
 * rest of a miss. */
#ifndef HARNESS_CACHE_MODEL_H
#define HARNESS_CACHE_MODEL_H

#include "base/storage.h"
#include "cache/lru.h"
#include "cache/sparse_table.h"
#include "cache/stream.h"

#define HOT __attribute__((always_inline)) static inline
#define USUALLY(condition) __builtin_expect(condition, true)

/* For a second copy of a loop, which runs if the model `is_usual`. */
#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))
#else
#define WITH_AVX2
#endif

enum {
    CORE_LIMIT = 64,
    USUAL_LINE_SHIFT = 6,
    LINE_HINTS = 1 << 12,
    RECENT_PAGES = 1 << 12,
    HUGE_RANGES = 64,
    LINKS = 256,
    LINKED_BYTES = 64,
    REQUESTS = 4096,
    MOST_WAITING_MISSES = 256,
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
    bool is_huge;
};

/* A pointer that was loaded lately. It is laid out as a record is, so that one can be copied. */
struct link {
    uint64_t source; /* where it was, in the bits of ADDRESS_MASK */
    uint32_t unused;
    uint32_t pointer; /* its low half */
};

_Static_assert(offsetof(struct link, pointer) == POINTER_BYTE, "a record has it there");

/* A miss has two halves. Nothing in L1 depends on the second, unless there are several cores. So a
 * lone core's can wait, and be served many at a time, which is far quicker. */
struct miss {
    uint64_t address;
    uint64_t start;        /* of the touch */
    struct stride *stride; /* of its site */
    struct page *page;
    void *cause; /* these two are the user's */
    uint32_t caller;

    /* From the first half. */
    uint32_t time;
    uint64_t physical;
    const void *evicted_data;
    uint64_t evicted_used;
    uint16_t slot, source; /* the second is the slot of the pointer that it went through */

    /* From the second. */
    struct line_owners *taken; /* if it missed because another core had written to it */
    uint8_t missed_levels;
    uint8_t pattern; /* an enum miss_pattern */
    bool missed_tlb;
};

/* What is known of each line in L1 is in arrays by its slot, which one register can reach. A mask
 * has a bit for each byte of a line, or for each 64th of a longer line. */
struct core {
    uint16_t hints[LINE_HINTS]; /* the slot that a line may be in, by its key */
    struct link links[LINKS];
    uint64_t keys[SLOT_LIMIT];    /* its address, shifted; or NO_KEY */
    uint32_t fetched[SLOT_LIMIT]; /* when, by the clock of L1 */
    uint8_t chains[SLOT_LIMIT];   /* a bit for each unforeseen miss in the chain that fetched it */
    uint64_t written[SLOT_LIMIT]; /* the bytes whose stores other cores have been told of */
    const void *data[SLOT_LIMIT]; /* these two are the user's */
    uint64_t used[SLOT_LIMIT];

    size_t number;
    uint32_t misses;
    bool has_prefetched;
    struct miss *end_of_waiting;
    struct page *recent_pages[RECENT_PAGES];
    uint32_t requests[REQUESTS]; /* the low bits of the keys that the code has prefetched */
    struct hash_map pages;
    struct lru tlb, levels[LEVEL_LIMIT]; /* the private ones */
    struct miss waiting[MOST_WAITING_MISSES];
    _Alignas(64) uint32_t tables[]; /* of the levels, from L1, and then of the TLB */
};

/* What is known of a line that several cores may hold. */
struct line_owners {
    uint64_t holders;   /* may have it; the bit of core 0 is inverted, since it may have any */
    uint64_t losers;    /* lost it to a store, and have not fetched it since */
    uint64_t written;   /* by the last core to take it */
    const void *writer; /* as announce_store was given it */
    uint8_t writing_core;
    uint8_t first_written;            /* the lowest bit of that store */
    uint8_t transfers, counted_kinds; /* these four are the user's */
    uint16_t frame, team;
};

struct model {
    struct geometry geometry;
    unsigned shifts[LEVEL_LIMIT]; /* of the line sizes */
    bool is_usual; /* its lines have 64 bytes, and the processor that runs it has AVX2 */
    size_t private_levels, core_count;
    struct core *cores[CORE_LIMIT];
    struct lru shared; /* without tags if there is none */
    struct sparse_table owners;
    struct hash_map page_numbers, tlb_entries;
    struct huge_range {
        uint64_t start, bytes;
    } huge_ranges[HUGE_RANGES];
    size_t huge_range_count; /* the latest are kept */
    struct slabs slabs;
};

void model_start(struct model *model, const struct geometry *geometry);
void model_free(struct model *model);

/* Makes it on first use. Core 0 is always there. */
struct core *core_numbered(struct model *model, size_t number);

/* For the whole huge pages within that memory. Pages that are in use already stay small. */
void use_huge_pages(struct model *model, uint64_t start, uint64_t bytes);

/* Takes the line out of every cache, but leaves its page in the TLB. */
void model_flush(struct model *model, uint64_t address);

/* As often as lru_mind_clock asks. */
HOT void mind_clocks(struct model *model, struct core *core) {
    for (size_t level = 0; level < model->private_levels; level++) {
        lru_mind_clock(&core->levels[level]);
    }
    lru_mind_clock(&core->tlb);
    lru_mind_clock(&model->shared);
}

/* So that core_hit finds each line only after begin_miss has. */
void forget_hints(struct core *core);

/* For a line in the L1 of any core. With NULL, the line keeps its data and loses its hint. */
static inline void change_data_of_line(struct model *model, uint64_t key, const void *data) {
    for (size_t i = 0, seen = 0; seen < model->core_count; i++) {
        struct core *core = model->cores[i];
        uint16_t *hint = core ? &core->hints[key % LINE_HINTS] : NULL;
        if (core && core->keys[*hint] == key && data) {
            core->data[*hint] = data;
        } else if (core && core->keys[*hint] == key) {
            *hint = NO_SLOT;
        }
        seen += core != NULL;
    }
}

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
/* Without using it, so it may have no number yet. */
struct page *page_ahead(struct model *model, struct core *core, uint64_t address);

HOT struct page *page_at(struct model *model, struct core *core, uint64_t address) {
    struct page *page = core->recent_pages[address / SMALL_PAGE % RECENT_PAGES];
    return USUALLY(page->key == address / SMALL_PAGE) ? page : find_page(model, core, address);
}

static inline uint64_t physical_address(const struct page *page, uint64_t address) {
    return (uint64_t)page->number * SMALL_PAGE + address % SMALL_PAGE;
}

/* The same as `core->levels->times`, but it takes no register. */
HOT uint32_t *times_in_l1(struct core *core) {
    return core->tables + LRU_LANES;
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

/* An event that loads none has zeros in the low 16 bits. */
HOT void note_pointer(struct core *core, uint64_t source, uint32_t pointer) {
    if ((uint16_t)pointer) {
        *link_for(core, pointer) = (struct link){source, .pointer = pointer};
    }
}

HOT void note_pointer_in_record(struct core *core, const uint64_t *record) {
    if (!USUALLY(!(uint16_t)pointer_in_record(record))) {
        memcpy(link_for(core, pointer_in_record(record)), record, sizeof(struct link));
    }
}

/* Of the line that a pointer lately came from, or NO_SLOT. An address that is computed from an
 * index or a hash is not followed. */
HOT size_t slot_of_source(struct core *core, uint32_t pointer, unsigned line_shift) {
    const struct link *link = link_for(core, pointer);
    uint64_t key = link->source << 16 >> (16 + line_shift);
    size_t slot = core->hints[key % LINE_HINTS];
    uint64_t difference = (link->pointer ^ pointer) / LINKED_BYTES | (core->keys[slot] ^ key);
    return difference ? NO_SLOT : slot;
}

/* --- Misses. */

/* Where the user writes the members that come before those of the two halves. */
HOT struct miss *next_miss(struct core *core) {
    return core->end_of_waiting;
}

/* For a line that core_hit has not found, and the pointer that the access went through. Sets the
 * slot and the physical address, and returns false if the line was in L1 after all. */
HOT bool begin_miss(struct core *core, struct miss *miss, uint32_t pointer, unsigned line_shift) {
    uint64_t key = miss->address >> line_shift;
    miss->physical = physical_address(miss->page, miss->address);
    miss->source = (uint16_t)slot_of_source(core, pointer, line_shift);
    struct lru_choice choice = lru_touch(core->levels, (uint32_t)(miss->physical >> line_shift));
    core->hints[key % LINE_HINTS] = miss->slot = (uint16_t)choice.slot;
    if (!USUALLY(!choice.is_hit)) {
        return false;
    }
    miss->time = core->levels->clock;
    miss->evicted_data = core->data[choice.slot];
    miss->evicted_used = core->used[choice.slot];
    core->keys[choice.slot] = key;
    core->used[choice.slot] = 0;
    core->end_of_waiting = miss + 1;
    return true;
}

/* It must come before any later prefetch. Returns how many were waiting; they stay in their places
 * until the next begins. */
size_t serve_misses(struct model *model, struct core *core);

/* Returns the owners if this core had lost the line. */
struct line_owners *join_holders(struct model *model, struct core *core, uint32_t line);

/* With several cores: for a store to bytes that are not among the slot's `written`. */
void announce_store(struct model *model, struct core *core, size_t slot, uint64_t mask,
                    const void *writer);

#endif
