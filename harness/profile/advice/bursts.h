/* Records short bursts of a program's accesses, to replay them under each cure. The bursts are
 * spread evenly over the misses of the counted frames. */
#ifndef HARNESS_PROFILE_ADVICE_BURSTS_H
#define HARNESS_PROFILE_ADVICE_BURSTS_H

#include "cache/model.h"
#include "profile/charges.h"

enum { BURST_ACCESSES = 1 << 16, MOST_BURSTS = 16, EARLY_POINTERS = 4, RECENT_BLOCKS = 256 };

#define NO_OFFSET UINT16_MAX

/* What a cache line cost the real run. A replay starts with empty caches, and takes this for the
 * first access to the line. */
struct line_outcome {
    uint8_t missed_levels : 3;
    bool missed_tlb : 1, was_prefetched : 1, is_on_huge_page : 1;
    bool was_taken : 1; /* by another thread */
};

/* Packed, since a profile keeps over a million. */
struct recorded_access {
    uint64_t address;
    uint32_t through, loaded; /* the low halves of the pointer that it used, and of one it loaded */
    uint32_t tally : 24, bytes : 8; /* a tally and a site are given by their numbers */
    uint32_t site : 24, thread : 8;
    uint16_t offset;       /* in its struct, or NO_OFFSET */
    uint16_t block_offset; /* in a small block of the heap, or NO_OFFSET */
    uint16_t steps;        /* accesses since the last that was recorded */
    struct line_outcome outcome;
    bool is_known_early; /* its pointer is from an array that is read in order */
};

struct burst {
    struct recorded_access *items;
    size_t count, counted; /* the second is how many are of counted frames */
    uint64_t earlier_misses;
};

struct bursts {
    struct memory_map *memory;
    struct arena *arena;
    struct recorded_access *room; /* for all */
    struct burst items[MOST_BURSTS];
    size_t count;
    bool is_recording;                     /* into the last */
    LIST_OF(const struct tally *) tallies; /* by their numbers, from 1 */
    LIST_OF(struct stride) sites;

    struct line_outcome outcome; /* of the touch under way */
    uint32_t steps;
    uint32_t early_pointers[EARLY_POINTERS], early_count;
    const struct memory_block *recent_blocks[RECENT_BLOCKS];
};

void bursts_start(struct bursts *bursts, struct memory_map *memory, struct arena *arena);
void bursts_free(struct bursts *bursts);

/* Starts a burst if one is due, after that many misses in all. Two runs must call it at the same
 * events. */
void attend_to_bursts(struct bursts *bursts, uint64_t misses);

/* While it is recording: for each miss of a touch once that is served, and then for the touch. */
void record_miss(struct bursts *bursts, const struct miss *miss);
void record_touch(struct bursts *bursts, const struct touch *touch, const struct charge *charge,
                  size_t thread);

void end_frame_of_bursts(struct bursts *bursts, bool is_counted);

/* Once the last frame has ended. Gives all accesses to a line the outcome of the first. */
void finish_bursts(struct bursts *bursts, unsigned line_shift);

static inline const struct access_kind *kind_of(const struct bursts *bursts,
                                                const struct recorded_access *access) {
    return &bursts->tallies.items[access->tally]->key.kind;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable
#define FOR_EACH_RECORDED(access, bursts)                                                          \
    FOR_EACH(burst, *(bursts))                                                                     \
        FOR_EACH(access, *burst)
// NOLINTEND(bugprone-macro-parentheses)

#endif
