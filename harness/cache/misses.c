/* The second half of a miss: the outer caches, the TLB and the prefetchers. Each step is a loop of
 * its own over all the misses, which keeps its state in registers and has nothing to mispredict. */
#include "cache/model.h"

/* In touches; a processor looks about that far ahead. */
enum { CHAIN_LIFETIME = 256 };
enum { LONG_CHAIN = 7 }; /* of three misses or more */

/* Those that no level has had yet. */
struct unserved {
    struct miss *misses[MOST_WAITING_MISSES];
    size_t count;
};

HOT void try_cache_of_width(struct lru *cache, uint32_t groups, unsigned line_shift,
                            struct unserved *unserved) {
    struct lru copy = *cache; /* which the stores to its table cannot change */
    copy.groups = groups;
    struct miss **kept = unserved->misses, **end = kept + unserved->count;
    for (struct miss **next = kept; next < end; next++) {
        struct miss *miss = *next;
        bool is_missing = !lru_touch(&copy, (uint32_t)(miss->physical >> line_shift)).is_hit;
        miss->missed_levels += is_missing;
        *kept = miss;
        kept += is_missing;
    }
    cache->clock = copy.clock;
    unserved->count = (size_t)(kept - unserved->misses);
}

HOT void try_cache(struct lru *cache, unsigned line_shift, struct unserved *unserved) {
    if (cache->groups == 1) {
        try_cache_of_width(cache, 1, line_shift, unserved);
    } else if (cache->groups == 2) {
        try_cache_of_width(cache, 2, line_shift, unserved);
    } else {
        try_cache_of_width(cache, cache->groups, line_shift, unserved);
    }
}

/* Only a miss in L1 looks here. A page whose lines stay in L1 is seldom missing from the TLB. */
HOT bool misses_tlb(struct lru *tlb, struct page *page) {
    if (USUALLY(tlb->tags[page->tlb_slot] == page->tlb_entry)) {
        lru_use(tlb, page->tlb_slot);
        return false;
    }
    struct lru_choice choice = lru_touch(tlb, page->tlb_entry);
    page->tlb_slot = (uint32_t)choice.slot;
    return !choice.is_hit;
}

HOT void translate(struct core *core, struct unserved *unserved) {
    struct lru tlb = core->tlb;
    struct miss **next = unserved->misses;
    for (struct miss *miss = core->waiting, *end = core->end_of_waiting; miss < end; miss++) {
        miss->missed_tlb = misses_tlb(&tlb, miss->page);
        miss->missed_levels = 1;
        miss->taken = NULL;
        *next++ = miss;
    }
    unserved->count = (size_t)(next - unserved->misses);
    core->tlb.clock = tlb.clock;
}

HOT void fetch_from_outside(struct model *model, struct core *core, struct unserved *unserved) {
    size_t level = 1;
    for (; level < model->private_levels; level++) {
        try_cache(&core->levels[level], model->shifts[level], unserved);
    }
    for (size_t i = 0; model->core_count > 1 && i < unserved->count; i++) {
        struct miss *miss = unserved->misses[i];
        miss->taken = join_holders(model, core, (uint32_t)(miss->physical >> model->shifts[0]));
    }
    if (!model->shared.tags) {
        return;
    }
    for (size_t i = 0; i < unserved->count; i++) {
        lru_prefetch(&model->shared,
                     (uint32_t)(unserved->misses[i]->physical >> model->shifts[level]));
    }
    try_cache(&model->shared, model->shifts[level], unserved);
    /* A line that another core has written comes from there, and not from memory. */
    for (size_t i = 0; model->core_count > 1 && i < unserved->count; i++) {
        unserved->misses[i]->missed_levels -= unserved->misses[i]->taken != NULL;
    }
}

HOT bool is_streamed(struct model *model, struct core *core, const struct miss *miss, uint32_t now,
                     unsigned line_shift) {
    struct stream *stream = &miss->page->stream;
    uint32_t line = (uint32_t)(miss->address >> line_shift), before = stream->line;
    uint32_t continues = continues_stream(stream, line, now, line_shift);
    uint32_t step = (line - before) & continues;
    if (!USUALLY(((line + step) ^ line) < (uint32_t)SMALL_PAGE >> line_shift)) {
        uint64_t ahead = miss->address + ((uint64_t)(int32_t)step << line_shift);
        page_ahead(model, core, ahead)->stream = *stream; /* it runs on into the next page */
    }
    return continues;
}

/* A miss waits for an earlier one if it goes through a pointer which that one has just brought. */
HOT unsigned chain_leading_to(const struct core *core, const struct miss *miss) {
    /* The clock may have been turned back. */
    uint32_t age = (miss->time - core->fetched[miss->source]) & INT32_MAX;
    return core->chains[miss->source] & mask_if_at_most(age, (CHAIN_LIFETIME - 1) * LRU_TICK - 1);
}

HOT bool take_request(struct core *core, uint64_t key) {
    bool is_requested = core->requests[key % REQUESTS] == (uint32_t)key;
    if (is_requested) {
        core->requests[key % REQUESTS] = 0;
    }
    return is_requested;
}

HOT void sort_misses(struct model *model, struct core *core, unsigned line_shift) {
    /* Chains of two, as from an array to an object to its part, overlap with the next item's. */
    static const uint8_t patterns[LONG_CHAIN + 1] = {
        STREAMED, [1] = UNFORESEEN, [3] = UNFORESEEN, [LONG_CHAIN] = CHAINED};
    uint32_t now = core->misses;
    for (struct miss *miss = core->waiting, *end = core->end_of_waiting; miss < end; miss++) {
        bool is_foreseen = is_streamed(model, core, miss, ++now, line_shift);
        is_foreseen |= keeps_stride(miss->stride, miss->start);
        if (!USUALLY(!miss->taken)) {
            is_foreseen = false;
        }
        unsigned chain = (2 * chain_leading_to(core, miss) + 1) & (is_foreseen - 1U) & LONG_CHAIN;
        core->fetched[miss->slot] = miss->time;
        core->chains[miss->slot] = (uint8_t)chain;
        miss->pattern = patterns[chain];
        if (core->has_prefetched && take_request(core, miss->address >> line_shift) &&
            !is_foreseen) {
            core->chains[miss->slot] = 0;
            miss->pattern = PREFETCHED;
        }
    }
    core->misses = now;
}

HOT size_t serve(struct model *model, struct core *core, unsigned line_shift) {
    struct unserved unserved;
    translate(core, &unserved);
    size_t count = unserved.count;
    for (size_t i = 0; model->core_count > 1 && i < count; i++) {
        core->written[core->waiting[i].slot] = 0;
    }
    fetch_from_outside(model, core, &unserved);
    sort_misses(model, core, line_shift);
    core->end_of_waiting = core->waiting;
    return count;
}

WITH_AVX2 static size_t serve_usual(struct model *model, struct core *core) {
    return serve(model, core, USUAL_LINE_SHIFT);
}

__attribute__((noinline)) static size_t serve_any(struct model *model, struct core *core) {
    return serve(model, core, model->shifts[0]);
}

size_t serve_misses(struct model *model, struct core *core) {
    return model->is_usual ? serve_usual(model, core) : serve_any(model, core);
}
