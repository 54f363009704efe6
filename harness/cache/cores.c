#include "cache/cores.h"

#include <assert.h>
#include <stdlib.h>

void cores_start(struct cores *cores, const struct geometry *geometry) {
    *cores = (struct cores){*geometry, .private_levels = size_max(geometry->level_count - 1, 1),
                            .owners = {sizeof(struct line_owners)}};
    for (size_t i = 0; i < geometry->level_count; i++) {
        cores->shifts[i] = (unsigned)__builtin_ctzll(geometry->levels[i].line_bytes);
    }
    if (geometry->level_count > 1) {
        cores->shared = lru_make(&geometry->levels[geometry->level_count - 1]);
    }
}

static struct core *make_core(const struct cores *cores, size_t number) {
    struct core *core = must_allocate(1, sizeof *core);
    core->number = number;
    core->tags = lru_make(&cores->geometry.levels[0]);
    core->lines = must_allocate(core_line_count(core), sizeof *core->lines);
    core->stamps = must_allocate(core_line_count(core), sizeof *core->stamps);
    for (size_t i = 0; i < core_line_count(core); i++) {
        core->lines[i].key = NO_KEY;
    }
    for (size_t i = 1; i < cores->private_levels; i++) {
        core->outer[i] = lru_make(&cores->geometry.levels[i]);
    }
    prefetcher_start(&core->prefetcher, cores->shifts[0]);
    return core;
}

struct core *core_numbered(struct cores *cores, size_t number) {
    assert(number < CORE_LIMIT && (number == 0 || cores->cores[0]));
    if (!cores->cores[number]) {
        cores->cores[number] = make_core(cores, number);
        /* While it was alone, core 0 announced no stores. */
        for (size_t i = 0; cores->count == 1 && i < core_line_count(cores->cores[0]); i++) {
            cores->cores[0]->lines[i].written = 0;
        }
        cores->count++;
    }
    return cores->cores[number];
}

void cores_free(struct cores *cores) {
    for (size_t i = 0; i < CORE_LIMIT; i++) {
        struct core *core = cores->cores[i];
        if (core) {
            for (size_t level = 1; level < cores->private_levels; level++) {
                lru_free(&core->outer[level]);
            }
            lru_free(&core->tags);
            prefetcher_free(&core->prefetcher);
            free(core->lines);
            free(core->stamps);
            free(core);
        }
    }
    lru_free(&cores->shared);
    sparse_free(&cores->owners);
}

static inline uint32_t line_at_level(const struct cores *cores, uint32_t line, size_t level) {
    return (uint32_t)((uint64_t)line << cores->shifts[0] >> cores->shifts[level]);
}

static inline struct cached_line *find_in_set(const struct core *core, size_t set, uint32_t line) {
    const uint32_t *tags = lru_set_at(&core->tags, set);
    if (!lru_set_holds(&core->tags, tags, line)) {
        return NULL;
    }
    size_t way = 0;
    while (tags[way] != line) {
        way++;
    }
    return &core->lines[set * core->tags.stride + way];
}

static struct cached_line *find(const struct core *core, uint32_t line) {
    return find_in_set(core, lru_index_of(&core->tags, line), line);
}

/* Returns the owners if this core had lost the line. */
static struct line_owners *join_holders(struct cores *cores, struct core *core, uint32_t line) {
    struct line_owners *owners = sparse_at(&cores->owners, line);
    uint64_t own = UINT64_C(1) << core->number;
    struct cached_line *exclusive =
        owners->writer ? find(cores->cores[owners->writing_core], line) : NULL;
    if (exclusive) {
        exclusive->written = 0;
    }
    bool had_lost = owners->losers & own;
    owners->holders = ((owners->holders ^ 1) | own) ^ 1;
    owners->losers &= ~own;
    return had_lost ? owners : NULL;
}

static inline void fetch_from_outside(struct cores *cores, struct core *core, uint32_t line,
                                      struct fetch *fetch) {
    size_t level = 1;
    if (cores->shared.tags) { /* its tags are seldom in the real caches */
        size_t set =
            lru_index_of(&cores->shared, line_at_level(cores, line, cores->private_levels));
        __builtin_prefetch(lru_set_at(&cores->shared, set));
        __builtin_prefetch(&cores->shared.newest[set]);
    }
    while (level < cores->private_levels &&
           !lru_touch(&core->outer[level], line_at_level(cores, line, level))) {
        level++;
    }
    if (level == cores->private_levels) {
        fetch->taken = cores->count > 1 ? join_holders(cores, core, line) : NULL;
        level += cores->shared.tags &&
                 !lru_touch(&cores->shared, line_at_level(cores, line, level)) && !fetch->taken;
    }
    fetch->missed_levels = level;
}

static inline size_t oldest_way(const uint64_t *stamps, size_t ways) {
    uint64_t oldest = UINT64_MAX;
    for (size_t way = 0; way < ways; way++) {
        oldest = size_min(oldest, stamps[way] * MOST_WAYS + way);
    }
    return oldest % MOST_WAYS;
}

void cores_fetch(struct cores *cores, struct core *core, uint64_t key, uint32_t line,
                 bool is_strided, struct fetch *fetch) {
    size_t set = lru_index_of(&core->tags, line);
    *fetch = (struct fetch){find_in_set(core, set, line)};
    if (!fetch->cached) {
        fetch_from_outside(cores, core, line, fetch);
        fetch->is_streamed =
            !fetch->taken && (is_strided || prefetcher_judge(&core->prefetcher, line) == STREAMED);
        const uint64_t *stamps = &core->stamps[set * core->tags.stride];
        size_t index =
            set * core->tags.stride +
            (core->tags.ways == 8 ? oldest_way(stamps, 8) : oldest_way(stamps, core->tags.ways));
        core->tags.tags[index] = line;
        fetch->cached = &core->lines[index];
        *fetch->cached = (struct cached_line){key, line, sketch_mark_of(line),
                                              cores->count > 1 ? 0 : UINT64_MAX};
    }
    size_t index = (size_t)(fetch->cached - core->lines);
    core->hints[key % LINE_HINTS] = (uint16_t)index;
    core->stamps[index] = ++core->clock;
}

/* Returns whether the core had it. */
static bool invalidate(const struct cores *cores, struct core *core, uint32_t line) {
    struct cached_line *cached = find(core, line);
    bool had = cached;
    if (cached) {
        size_t index = (size_t)(cached - core->lines);
        cached->key = NO_KEY;
        core->stamps[index] = core->tags.tags[index] = 0;
    }
    for (size_t level = 1; level < cores->private_levels; level++) {
        had |= lru_remove(&core->outer[level], line_at_level(cores, line, level));
    }
    return had;
}

void cores_write(struct cores *cores, struct core *core, struct cached_line *cached, uint64_t bytes,
                 const void *writer) {
    struct line_owners *owners = sparse_at(&cores->owners, cached->line);
    uint64_t own = UINT64_C(1) << core->number;
    uint64_t losers = 0;
    for (uint64_t others = (owners->holders ^ 1) & ~own; others; others &= others - 1) {
        if (invalidate(cores, cores->cores[__builtin_ctzll(others)], cached->line)) {
            losers |= others & -others;
        }
    }
    if (losers || owners->writing_core != core->number || !owners->writer) {
        owners->written = 0;
        owners->writer = writer;
        owners->writing_core = (uint8_t)core->number;
        owners->first_written = (uint8_t)__builtin_ctzll(bytes);
    }
    owners->holders = own ^ 1;
    owners->losers |= losers;
    owners->written |= bytes;
    cached->written |= bytes;
}
