#include "cache/model.h"

#include "base/os/cpu.h"
#include "base/os/pages.h"
#include "variant.h"

#include <assert.h>

static const struct cache_shape *last_level(const struct model *model) {
    return &model->geometry.levels[model->geometry.level_count - 1];
}

static size_t shared_bytes(const struct model *model) {
    return lru_table_words(last_level(model)) * sizeof(uint32_t);
}

static size_t core_bytes(const struct model *model) {
    size_t words = lru_table_words(&model->geometry.tlb);
    for (size_t i = 0; i < model->private_levels; i++) {
        words += lru_table_words(&model->geometry.levels[i]);
    }
    return sizeof(struct core) + words * sizeof(uint32_t);
}

void model_start(struct model *model, const struct geometry *geometry) {
    *model = (struct model){*geometry, .private_levels = size_max(geometry->level_count - 1, 1),
                            .owners = {sizeof(struct line_owners)}};
    for (size_t i = 0; i < geometry->level_count; i++) {
        model->shifts[i] = (unsigned)__builtin_ctzll(geometry->levels[i].line_bytes);
    }
    model->is_usual = model->shifts[0] == USUAL_LINE_SHIFT && cpu_identify().features & CD_CPU_AVX2;
    if (geometry->level_count > 1) {
        lru_start(&model->shared, last_level(model), pages_map_table(shared_bytes(model)));
    }
    core_numbered(model, 0);
}

void forget_hints(struct core *core) {
    for (size_t i = 0; i < LINE_HINTS; i++) {
        core->hints[i] = NO_SLOT;
    }
}

static struct core *make_core(struct model *model, size_t number) {
    struct core *core = pages_map_table(core_bytes(model));
    core->number = number;
    core->end_of_waiting = core->waiting;
    static struct page no_page = {NO_KEY};
    for (size_t i = 0; i < RECENT_PAGES; i++) {
        core->recent_pages[i] = &no_page;
    }
    uint32_t *table = core->tables;
    for (size_t i = 0; i < model->private_levels; i++) {
        lru_start(&core->levels[i], &model->geometry.levels[i], table);
        table += lru_table_words(&model->geometry.levels[i]);
    }
    lru_start(&core->tlb, &model->geometry.tlb, table);
    assert(lru_slots(core->levels) <= NO_SLOT);
    core->keys[NO_SLOT] = NO_KEY;
    forget_hints(core);
    return core;
}

struct core *core_numbered(struct model *model, size_t number) {
    assert(number < CORE_LIMIT);
    if (!model->cores[number]) {
        model->cores[number] = make_core(model, number);
        model->core_count++;
    }
    return model->cores[number];
}

void model_free(struct model *model) {
    for (size_t i = 0; i < CORE_LIMIT; i++) {
        struct core *core = model->cores[i];
        if (core) {
            map_free(&core->pages);
            pages_unmap(core, core_bytes(model));
        }
    }
    pages_unmap(model->shared.tags, shared_bytes(model));
    sparse_free(&model->owners);
    map_free(&model->page_numbers);
    map_free(&model->tlb_entries);
    slabs_free(&model->slabs);
}

/* --- Pages. */

enum { LAST_TLB_ENTRY = 1 << 30 };

static uint32_t number_in(struct hash_map *numbers, uint64_t key) {
    void *number = map_find(numbers, key);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds the number itself
    void *next = (void *)(numbers->count + 1);
    return (uint32_t)(uintptr_t)(number ? number : map_put(numbers, key, next));
}

struct page *page_ahead(struct model *model, struct core *core, uint64_t address) {
    uint64_t key = address / SMALL_PAGE;
    struct page *page = core->recent_pages[key % RECENT_PAGES];
    page = page->key == key ? page : map_find(&core->pages, key);
    if (!page) {
        page = map_put(&core->pages, key, slab_allocate(&model->slabs, sizeof *page));
        page->key = key;
    }
    return page;
}

void use_huge_pages(struct model *model, uint64_t start, uint64_t bytes) {
    uint64_t first = round_up(start, HUGE_PAGE), end = (start + bytes) / HUGE_PAGE * HUGE_PAGE;
    if (first < end) {
        model->huge_ranges[model->huge_range_count++ % HUGE_RANGES] =
            (struct huge_range){first, end - first};
    }
}

struct page *find_page(struct model *model, struct core *core, uint64_t address) {
    struct page *page = page_ahead(model, core, address);
    if (page->number == 0) {
        size_t page_bytes = model->geometry.tlb.line_bytes;
        page->number = number_in(&model->page_numbers, page->key);
        for (size_t i = 0; i < size_min(model->huge_range_count, HUGE_RANGES); i++) {
            page->is_huge |= address - model->huge_ranges[i].start < model->huge_ranges[i].bytes;
        }
        page_bytes = size_max(page_bytes, page->is_huge ? HUGE_PAGE : 0);
        /* The numbers of larger pages count down, so as not to meet those of the small ones. */
        page->tlb_entry =
            page_bytes == SMALL_PAGE
                ? page->number
                : LAST_TLB_ENTRY - number_in(&model->tlb_entries, address & -page_bytes);
    }
    return core->recent_pages[page->key % RECENT_PAGES] = page;
}

/* --- Coherence. */

static uint32_t number_at_level(const struct model *model, uint32_t line, size_t level) {
    return (uint32_t)((uint64_t)line << model->shifts[0] >> model->shifts[level]);
}

/* Returns whether the core had it. */
static bool invalidate(const struct model *model, struct core *core, uint32_t line) {
    struct lru_choice inner = lru_remove(core->levels, line);
    bool had = inner.is_hit;
    if (had) {
        core->keys[inner.slot] = NO_KEY;
    }
    for (size_t level = 1; level < model->private_levels; level++) {
        had |= lru_remove(&core->levels[level], number_at_level(model, line, level)).is_hit;
    }
    return had;
}

void model_flush(struct model *model, uint64_t address) {
    const struct page *page = page_at(model, model->cores[0], address);
    uint32_t line = (uint32_t)(physical_address(page, address) >> model->shifts[0]);
    for (size_t i = 0, seen = 0; seen < model->core_count; i++) {
        if (model->cores[i]) {
            invalidate(model, model->cores[i], line);
            seen++;
        }
    }
    if (model->shared.tags) {
        lru_remove(&model->shared, number_at_level(model, line, model->private_levels));
    }
}

struct line_owners *join_holders(struct model *model, struct core *core, uint32_t line) {
    struct line_owners *owners = sparse_at(&model->owners, line);
    uint64_t own = UINT64_C(1) << core->number;
    if (owners->writer) {
        struct core *writer = model->cores[owners->writing_core];
        struct lru_choice exclusive = lru_choose(writer->levels, line);
        writer->written[exclusive.slot] &= exclusive.is_hit ? 0 : UINT64_MAX;
    }
    bool had_lost = owners->losers & own;
    owners->holders = ((owners->holders ^ 1) | own) ^ 1;
    owners->losers &= ~own;
    return had_lost ? owners : NULL;
}

void announce_store(struct model *model, struct core *core, size_t slot, uint64_t mask,
                    const void *writer) {
    uint32_t line = core->levels->tags[slot];
    struct line_owners *owners = sparse_at(&model->owners, line);
    uint64_t own = UINT64_C(1) << core->number;
    uint64_t losers = 0;
    for (uint64_t others = (owners->holders ^ 1) & ~own; others; others &= others - 1) {
        if (invalidate(model, model->cores[__builtin_ctzll(others)], line)) {
            losers |= others & -others;
        }
    }
    if (losers || owners->writing_core != core->number || !owners->writer) {
        owners->written = 0;
        owners->writer = writer;
        owners->writing_core = (uint8_t)core->number;
        owners->first_written = (uint8_t)__builtin_ctzll(mask);
    }
    owners->holders = own ^ 1;
    owners->losers |= losers;
    owners->written |= mask;
    core->written[slot] |= mask;
}
