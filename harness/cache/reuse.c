#include "cache/reuse.h"

#include "base/storage.h"

#include <stdlib.h>

/* Stamps start clear of 0, so that a line without one never looks recent. */
enum { FANOUT = 16, WORD_BITS = 64, FIRST_STAMP = REUSE_SLACK + 1, FEWEST_STAMPS = 1 << 16 };

static void free_counters(struct reuse *reuse) {
    free(reuse->holes);
    for (size_t level = 0; level < reuse->height; level++) {
        free(reuse->tree[level]);
    }
}

static void make_counters(struct reuse *reuse, size_t stamps) {
    reuse->end = (uint32_t)size_min(size_max(stamps, FEWEST_STAMPS), UINT32_MAX - 1);
    size_t nodes = divide_up(reuse->end, WORD_BITS);
    reuse->open.word = reuse->open.untold = reuse->open.holes_after = 0;
    reuse->holes = must_allocate(nodes, sizeof *reuse->holes);
    for (reuse->height = 0; nodes > 1; nodes = divide_up(nodes, FANOUT)) {
        reuse->tree[reuse->height++] = must_allocate(round_up(nodes, FANOUT), sizeof(uint32_t));
    }
}

void reuse_start(struct reuse *reuse, size_t cell_bytes) {
    *reuse = (struct reuse){.lines = {cell_bytes}, .next = FIRST_STAMP};
    make_counters(reuse, 0);
}

void reuse_free(struct reuse *reuse) {
    free_counters(reuse);
    sparse_free(&reuse->lines);
}

static inline void add_to_siblings(uint32_t *restrict siblings, const uint32_t *restrict mask,
                                   uint32_t amount) {
    for (size_t i = 0; i < FANOUT; i++) {
        siblings[i] += mask[i] & amount;
    }
}

/* A node of the tree counts the holes under its later siblings. */
static void open_word(struct reuse *reuse, uint32_t word) {
    static const uint32_t ones_then_zeros[2 * FANOUT] = {~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U,
                                                         ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U};
    uint32_t holes = reuse->open.word > word ? reuse->open.untold : 0;
    for (size_t level = 0, node = word; level < reuse->height; level++, node /= FANOUT) {
        holes += reuse->tree[level][node];
    }
    for (size_t level = 0, node = reuse->open.word; reuse->open.untold && level < reuse->height;
         level++, node /= FANOUT) {
        add_to_siblings(&reuse->tree[level][node - node % FANOUT],
                        &ones_then_zeros[FANOUT - node % FANOUT], reuse->open.untold);
    }
    reuse->open.word = word;
    reuse->open.untold = 0;
    reuse->open.holes_after = holes;
}

static inline uint32_t distance_from(struct reuse *reuse, uint32_t stamp) {
    if (stamp / WORD_BITS != reuse->open.word) {
        open_word(reuse, stamp / WORD_BITS);
    }
    uint32_t holes = count_bits(reuse->holes[stamp / WORD_BITS] >> stamp % WORD_BITS >> 1);
    return reuse->next - 1 - stamp - holes - reuse->open.holes_after;
}

/* Returns the distance from it. */
static inline uint32_t make_hole(struct reuse *reuse, uint32_t stamp) {
    uint32_t distance = distance_from(reuse, stamp);
    reuse->holes[stamp / WORD_BITS] |= UINT64_C(1) << stamp % WORD_BITS;
    reuse->open.untold++;
    return distance;
}

struct renumbering {
    struct reuse *reuse;
    uint32_t newest;
};

static void renumber(void *context, void *cell) {
    const struct renumbering *renumbering = context;
    uint32_t *stamp = cell;
    if (*stamp) {
        *stamp = renumbering->newest - distance_from(renumbering->reuse, *stamp);
    }
}

/* So that memory follows the lines and not the touches. It leaves room for more touches than there
 * are cells, which pays for the pass over them. */
static void close_holes(struct reuse *reuse) {
    uint32_t held = distance_from(reuse, FIRST_STAMP - 1);
    sparse_visit(&reuse->lines, renumber, &(struct renumbering){reuse, FIRST_STAMP - 1 + held});
    reuse->next = FIRST_STAMP + held;
    free_counters(reuse);
    make_counters(reuse, reuse->next + 2 * reuse->lines.cells);
}

uint32_t reuse_restamp(struct reuse *reuse, uint32_t *stamp) {
    uint32_t distance = *stamp ? make_hole(reuse, *stamp) : FIRST_USE;
    *stamp = reuse->next++;
    if (reuse->next == reuse->end) {
        close_holes(reuse);
    }
    return distance;
}

void reuse_forget(struct reuse *reuse, uint32_t *stamp) {
    if (*stamp) {
        make_hole(reuse, *stamp);
        *stamp = 0;
    }
}
