/* Reuse distances: how many other lines were touched since a line last was.
 *
 * Each touch takes the next stamp, and leaves a hole at the line's old one. The distance is then
 * the stamps since, less the holes among them, which a tree of counters sums. */
#ifndef HARNESS_CACHE_REUSE_H
#define HARNESS_CACHE_REUSE_H

#include "cache/sparse_table.h"

#include <stdint.h>

/* A line with one of this many newest stamps keeps it. That spares most touches all work, and puts
 * a distance out by at most twice as many lines. */
enum { REUSE_SLACK = 16, REUSE_TREE_LIMIT = 7 };

#define FIRST_USE UINT32_MAX

struct reuse {
    struct sparse_table lines; /* each cell starts with its uint32_t stamp, or 0 */
    uint32_t next, end;        /* stamps */
    uint64_t *holes;           /* a bit for each stamp */
    uint32_t *tree[REUSE_TREE_LIMIT];
    size_t height;

    /* A pass in the last one's order makes its holes in one word after another, so the tree hears
     * of them a word at a time. */
    struct {
        uint32_t word;
        uint32_t untold; /* its holes that the tree does not count yet */
        uint32_t holes_after;
    } open;
};

void reuse_start(struct reuse *reuse, size_t cell_bytes);
void reuse_free(struct reuse *reuse);

uint32_t reuse_restamp(struct reuse *reuse, uint32_t *stamp);

/* Takes a cell of `lines`. Returns FIRST_USE, or the distance, which is 0 within the slack. */
static inline uint32_t reuse_touch(struct reuse *reuse, uint32_t *stamp) {
    return reuse->next - *stamp <= REUSE_SLACK ? 0 : reuse_restamp(reuse, stamp);
}

/* The line's next touch is a first use. */
void reuse_forget(struct reuse *reuse, uint32_t *stamp);

/* Without the library call that x86's baseline would make of the builtin. */
static inline uint32_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
    bits = (bits + (bits >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    return (uint32_t)(bits * UINT64_C(0x0101010101010101) >> 56);
}

#endif
