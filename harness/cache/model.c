#include "cache/model.h"

#include "cache/lru.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* --- Which scattered misses wait for the ones before them. A processor overlaps misses whose
 * addresses it knows, but not those of a linked list, where each address comes from the last miss.
 *
 * An access depends on a load that lately returned a pointer into its line, or into the line
 * before. An address that is computed from an index or a hash is not followed. */

enum {
    CHAIN_SLOT_BITS = 10,
    CHAIN_LIFETIME = 512, /* in accesses; a processor looks about this many instructions ahead */
    /* Shorter chains, as from an array to an object to its part, overlap with the next item's. */
    SHORTEST_CHAIN = 3,
};

struct chain_link {
    uint32_t line;
    uint32_t misses; /* in a row, that lead to this line */
    uint64_t expiry; /* in accesses */
};

/* Zero is valid and empty. */
struct chains {
    struct chain_link links[1 << CHAIN_SLOT_BITS];
};

static inline struct chain_link *chain_slot(struct chains *chains, uint32_t line) {
    return &chains->links[line * UINT32_C(0x9e3779b1) >> (32 - CHAIN_SLOT_BITS)];
}

static inline uint32_t misses_leading_to(struct chains *chains, uint32_t line, uint64_t now) {
    const struct chain_link *link = chain_slot(chains, line);
    return link->line == line && now < link->expiry ? link->misses : 0;
}

static inline void chains_link(struct chains *chains, uint32_t line, uint32_t misses,
                               uint64_t now) {
    *chain_slot(chains, line) = (struct chain_link){line, misses, now + CHAIN_LIFETIME};
}

/* A load from line `from` returned a pointer into line `to`. */
static inline void chains_note_pointer(struct chains *chains, uint32_t from, uint32_t to,
                                       uint64_t now) {
    uint32_t misses = misses_leading_to(chains, from, now);
    if (misses > 0 && to != from) {
        chains_link(chains, to, misses, now);
        chains_link(chains, to + 1, misses, now);
    }
}

/* Takes every miss that no prefetch hides. Returns whether it is far enough along a chain. */
static inline bool chains_note_miss(struct chains *chains, uint32_t line, uint64_t now) {
    uint32_t misses = misses_leading_to(chains, line, now);
    misses += misses < SHORTEST_CHAIN;
    chains_link(chains, line, misses, now);
    return misses == SHORTEST_CHAIN;
}

/* --- The levels and the TLB together. */

/* A fully associative cache above this size is not searched: its hits follow from the distance. */
enum { MOST_WAYS_SEARCHED = 256, SITE_PROBES = 64, BATCH = 64 };

#define NO_LINE UINT32_MAX

/* A cell of the innermost level's table. */
struct line_state {
    uint32_t stamp;
    uint32_t frame;  /* of its latest visit */
    uint64_t used[]; /* in that visit, a bit for each byte */
};

struct level {
    struct lru lru; /* without tags if it is not searched */
    size_t capacity;
    unsigned shift;
    struct reuse *reuse; /* NULL if its lines are as long as those of the level inside it */
};

struct model {
    struct level levels[LEVEL_LIMIT];
    size_t level_count;
    struct lru tlb;
    unsigned page_shift;
    size_t mask_words;
    struct prefetcher prefetcher;
    struct chains chains;

    uint32_t frame, first_counted_frame;
    uint32_t last_line;
    struct line_state *last_state;

    struct miss_totals *totals;
    struct phase_tally *phase;
    uint64_t phase_began, picture_began; /* in accesses */
    bool picturing;
};

/* What stays the same as a miss goes outwards. */
struct miss {
    enum miss_pattern pattern;
    struct site_tally *site;
};

static unsigned shift_of(size_t power_of_two) {
    return (unsigned)__builtin_ctzll(power_of_two);
}

struct model *model_create(const struct geometry *geometry, struct miss_totals *totals) {
    struct model *model = must_allocate(1, sizeof *model);
    model->level_count = geometry->level_count;
    model->tlb = lru_make(&geometry->tlb);
    model->page_shift = shift_of(geometry->tlb.line_bytes);
    model->mask_words = divide_up(geometry->levels[0].line_bytes, 64);
    for (size_t i = 0; i < geometry->level_count; i++) {
        const struct cache_shape *shape = &geometry->levels[i];
        struct level *level = &model->levels[i];
        level->capacity = shape_lines(shape);
        level->shift = shift_of(shape->line_bytes);
        if (shape->sets > 1 || shape->ways <= MOST_WAYS_SEARCHED) {
            level->lru = lru_make(shape);
        }
        if (i == 0 || level->shift != level[-1].shift) {
            level->reuse = must_allocate(1, sizeof *level->reuse);
            reuse_start(level->reuse,
                        i ? sizeof(uint32_t)
                          : sizeof(struct line_state) + model->mask_words * sizeof(uint64_t));
        }
    }
    prefetcher_start(&model->prefetcher, model->levels[0].shift);
    model->totals = totals;
    model_start_counting(model);
    return model;
}

static inline bool holds(const struct level *level, uint32_t line, uint32_t distance) {
    return level->lru.tags ? lru_touch(&level->lru, line) : distance < level->capacity;
}

/* The last slot tried takes those that find none of their own. */
static struct site_tally *tally_of_site(struct miss_totals *totals, int32_t site) {
    uint32_t slot = (uint32_t)site * UINT32_C(0x9e3779b1) >> 16;
    struct site_tally *tally = &totals->sites[slot % SITE_SLOTS];
    for (size_t i = 0; i < SITE_PROBES && tally->site != site && tally->misses[0] > 0; i++) {
        tally = &totals->sites[++slot % SITE_SLOTS];
    }
    tally->site = tally->misses[0] > 0 ? tally->site : site;
    return tally;
}

static void fetch(struct model *model, size_t index, uint32_t line, uint32_t distance,
                  struct miss miss) {
    const struct level *level = &model->levels[index];
    struct level_tally *tally = &model->totals->levels[index];
    enum miss_cause cause = distance >= level->capacity ? CAPACITY : CONFLICT;
    tally->misses++;
    tally->by_pattern[miss.pattern]++;
    tally->by_cause[distance == FIRST_USE ? COMPULSORY : cause]++;
    model->phase->misses[index]++;
    miss.site->misses[index]++;
    if (index + 1 == model->level_count) {
        return;
    }
    const struct level *outer = level + 1;
    uint32_t first = (uint32_t)((uint64_t)line << level->shift >> outer->shift);
    uint32_t last = (uint32_t)(((((uint64_t)line + 1) << level->shift) - 1) >> outer->shift);
    for (uint32_t part = first; part <= last; part++) {
        if (outer->reuse) {
            distance = reuse_touch(outer->reuse, sparse_at(&outer->reuse->lines, part));
        }
        if (!holds(outer, part, distance)) {
            fetch(model, index + 1, part, distance, miss);
        }
    }
}

static void end_visit(void *context, void *cell) {
    struct model *model = context;
    struct line_state *state = cell;
    for (size_t i = 0; i < model->mask_words; i++) {
        if (state->frame >= model->first_counted_frame) {
            model->totals->used_bytes += count_bits(state->used[i]);
        }
        state->used[i] = 0;
    }
}

static void begin_visit(struct model *model, uint32_t line, struct line_state *state,
                        uint64_t now) {
    struct miss_totals *totals = model->totals;
    end_visit(model, state);
    totals->visits++;
    totals->touched_lines += state->frame != model->frame;
    state->frame = model->frame;
    if (model->picturing) {
        picture_note(&totals->picture, now - model->picture_began,
                     (uint64_t)line << model->levels[0].shift);
    }
}

/* `now` is in accesses. */
__attribute__((noinline)) static struct line_state *move_to(struct model *model, uint32_t line,
                                                            int32_t site, uint64_t now) {
    const struct level *inner = &model->levels[0];
    struct line_state *state = sparse_at(&inner->reuse->lines, line);
    uint32_t distance = reuse_touch(inner->reuse, &state->stamp);
    if (distance != 0) {
        curve_add(&model->totals->curve, distance);
    }
    model->totals->tlb_misses +=
        !lru_touch(&model->tlb, (uint32_t)((uint64_t)line << inner->shift >> model->page_shift));
    bool hit = holds(inner, line, distance);
    if (!hit) {
        enum miss_pattern pattern = prefetcher_judge(&model->prefetcher, line);
        if (pattern == UNFORESEEN && chains_note_miss(&model->chains, line, now)) {
            pattern = CHAINED;
        }
        fetch(model, 0, line, distance, (struct miss){pattern, tally_of_site(model->totals, site)});
    }
    if (!hit || state->frame != model->frame) {
        begin_visit(model, line, state, now);
    }
    return state;
}

/* The model's own tables are as scattered as the variant's memory, so it prefetches them. */
static void look_ahead(const struct model *model, const struct tapped_access *accesses,
                       size_t count) {
    const struct level *inner = &model->levels[0];
    const struct level *outer = &model->levels[model->level_count - 1];
    uint32_t lines[BATCH + 1] = {NO_LINE};
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t line = (uint32_t)(accesses[i].address >> inner->shift);
        distinct += line != lines[distinct];
        lines[distinct] = line;
    }
    for (; distinct > 0; distinct--) {
        __builtin_prefetch(sparse_find(&inner->reuse->lines, lines[distinct]), 1);
        __builtin_prefetch(sparse_find(&model->prefetcher.pages,
                                       prefetcher_page_of(&model->prefetcher, lines[distinct])),
                           1);
        if (outer->lru.tags) {
            size_t set = lru_index_of(
                &outer->lru, (uint32_t)((uint64_t)lines[distinct] << inner->shift >> outer->shift));
            __builtin_prefetch(lru_set_at(&outer->lru, set), 1);
            __builtin_prefetch(&outer->lru.newest[set], 1);
        }
    }
    __asm__ volatile(""); /* GCC drops calls to a function that does nothing but prefetch */
}

static void feed_batch(struct model *model, const struct tapped_access *accesses, size_t count) {
    const unsigned shift = model->levels[0].shift;
    const uint64_t line_bytes = UINT64_C(1) << shift;
    const uint64_t word_bytes = line_bytes < 64 ? line_bytes : 64;
    uint64_t now = model->totals->accesses;
    uint64_t line = model->last_line;
    struct line_state *state = model->last_state;
    for (const struct tapped_access *access = accesses; access < accesses + count; access++) {
        uint64_t at = access->address;
        if (access->bytes == TAP_PREFETCH) {
            prefetcher_request(&model->prefetcher, (uint32_t)(at >> shift));
            continue;
        }
        if (access->bytes == TAP_POINTER) {
            chains_note_pointer(&model->chains, (uint32_t)line, (uint32_t)(at >> shift), now);
            continue;
        }
        for (const uint64_t end = at + access->bytes; at < end; now++) {
            if (at >> shift != line) {
                line = at >> shift;
                state = move_to(model, (uint32_t)line, access->site, now);
            }
            uint64_t offset = at & (word_bytes - 1);
            uint64_t bytes = size_min(end - at, word_bytes - offset);
            state->used[(at & (line_bytes - 1)) / 64] |= UINT64_MAX >> (64 - bytes) << offset;
            at += bytes;
        }
    }
    model->totals->accesses = now;
    model->last_line = (uint32_t)line;
    model->last_state = state;
}

void model_feed(struct model *model, const struct tapped_access *accesses, size_t count) {
    for (size_t done = 0; done < count; done += BATCH) {
        look_ahead(model, accesses + done, size_min(count - done, BATCH));
        feed_batch(model, accesses + done, size_min(count - done, BATCH));
    }
}

static void end_phase(struct model *model) {
    uint64_t now = model->totals->accesses;
    model->phase->accesses += now - model->phase_began;
    if (model->picturing && now > model->phase_began) {
        if (model->phase->pictured_until == 0) {
            model->phase->pictured_from = model->phase_began - model->picture_began;
        }
        model->phase->pictured_until = now - model->picture_began;
    }
    model->phase_began = now;
}

void model_begin_phase(struct model *model, const char *name) {
    struct miss_totals *totals = model->totals;
    end_phase(model);
    size_t index = 0;
    while (index < totals->phase_count && index + 1 < PHASE_LIMIT &&
           strcmp(totals->phases[index].name.text, name) != 0) {
        index++;
    }
    if (index == totals->phase_count) {
        totals->phases[totals->phase_count++].name = word_from(name);
    }
    model->phase = &totals->phases[index];
}

void model_begin_frame(struct model *model) {
    model->frame++;
    model->totals->frames++;
    model->last_line = NO_LINE;
    model_begin_phase(model, FIRST_PHASE);
}

void model_start_counting(struct model *model) {
    memset(model->totals, 0, sizeof *model->totals);
    model->phase = model->totals->phases;
    model->phase_began = 0;
    model->chains = (struct chains){0}; /* their clock starts again */
    model->first_counted_frame = model->frame + 1;
}

void model_start_picture(struct model *model) {
    end_phase(model);
    model->picturing = true;
    model->picture_began = model->totals->accesses;
}

/* Only the end of a long range stays in a cache. */
static void fill(const struct lru *lru, uint64_t first, uint64_t end) {
    for (uint64_t line = end - size_min(end - first, (size_t)lru->sets * lru->ways); line < end;
         line++) {
        lru_touch(lru, (uint32_t)line);
    }
}

static void place_in_level(const struct level *level, uint64_t first, uint64_t end,
                           enum placing placing) {
    if (level->lru.tags && placing != PLACE_FLUSHED) {
        fill(&level->lru, first, end);
    }
    for (uint64_t line = first; line < end; line++) {
        if (level->lru.tags && placing == PLACE_FLUSHED) {
            lru_remove(&level->lru, (uint32_t)line);
        }
        if (level->reuse && placing == PLACE_KNOWN) {
            reuse_touch(level->reuse, sparse_at(&level->reuse->lines, line));
        } else if (level->reuse && sparse_find(&level->reuse->lines, line)) {
            reuse_forget(level->reuse, sparse_at(&level->reuse->lines, line));
        }
    }
}

void model_place(struct model *model, uint64_t start, uint64_t bytes, enum placing placing) {
    if (bytes == 0) {
        return;
    }
    uint64_t last = start + bytes - 1;
    for (const struct level *level = model->levels; level < model->levels + model->level_count;
         level++) {
        place_in_level(level, start >> level->shift, (last >> level->shift) + 1, placing);
    }
    if (placing != PLACE_FLUSHED) {
        fill(&model->tlb, start >> model->page_shift, (last >> model->page_shift) + 1);
    }
}

static const uint64_t *used_in_last_frame(const void *context, uint64_t line) {
    const struct model *model = context;
    const struct line_state *state = sparse_find(&model->levels[0].reuse->lines, line);
    return state && state->frame == model->frame ? state->used : NULL;
}

void model_finish(struct model *model) {
    struct miss_totals *totals = model->totals;
    end_phase(model);
    if (model->picturing) {
        picture_note(&totals->picture, totals->accesses - model->picture_began, UINT64_MAX);
        picture_take_close_up(&totals->picture, (size_t)1 << model->levels[0].shift,
                              used_in_last_frame, model);
    }
    sparse_visit(&model->levels[0].reuse->lines, end_visit, model);
    for (struct level *level = model->levels; level < model->levels + model->level_count; level++) {
        if (level->reuse) {
            reuse_free(level->reuse);
        }
        free(level->reuse);
        lru_free(&level->lru);
    }
    lru_free(&model->tlb);
    prefetcher_free(&model->prefetcher);
    free(model);
}
