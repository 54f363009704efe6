/* Counts how much of each field comes into L1, and how much of that is used before it leaves. Lines
 * that were used alike are gathered first, and then counted at once. */
#ifndef HARNESS_PROFILE_FIELD_USE_H
#define HARNESS_PROFILE_FIELD_USE_H

#include "profile/tallies.h"

enum { GATHERED_USE_BITS = 13 };

struct gathered_use {
    uint64_t used;
    uint32_t line; /* where its labels start */
    uint32_t count;
};

/* Set the first two, and leave the rest zero. */
struct field_use {
    const struct labels *labels;
    struct tallies *tallies;
    LIST_OF(struct gathered_use *) open;
    struct gathered_use gathered[1 << GATHERED_USE_BITS];
};

/* Counts what is there, and starts to gather another. */
void replace_gathered_use(struct field_use *use, struct gathered_use *place, uint32_t line,
                          uint64_t used);

/* For a line that leaves L1. `used` has a bit for each byte, or for each 64th of a longer line. */
static inline void note_line_use(struct field_use *use, const uint32_t *labels, uint64_t used) {
    uint32_t line = (uint32_t)(labels - use->labels->words);
    struct gathered_use *place =
        &use->gathered[(used + (used >> 29) + line) * GOLDEN_STEP >> (64 - GATHERED_USE_BITS)];
    if (__builtin_expect(place->used == used && place->line == line && place->count + 1 > 1,
                         true)) {
        place->count++;
    } else {
        replace_gathered_use(use, place, line, used);
    }
}

/* Before a frame ends, and before all labels are cleared. */
void flush_field_use(struct field_use *use);

#endif
