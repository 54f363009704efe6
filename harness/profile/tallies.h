/* All that a profile counts. Counts join their totals only when a counted frame ends, so that
 * loading and shutting down are left out. */
#ifndef HARNESS_PROFILE_TALLIES_H
#define HARNESS_PROFILE_TALLIES_H

#include "cache/geometry.h"
#include "cache/line_sketch.h"
#include "cache/prefetcher.h"
#include "profile/memory_map.h"

enum count {
    ACCESSES,
    USED_OF_FETCHED, /* bytes of the lines that it fetched, used by anyone before they left L1 */
    COHERENCE_MISSES,
    TLB_MISSES,
    MISSES, /* of each pattern, for each number of levels that were missed, from 1 */
    COUNT_KINDS = MISSES + LEVEL_LIMIT * PATTERN_COUNT
};

enum group_kind {
    BY_FUNCTION,
    BY_SYMBOL,
    BY_LINE,
    BY_ZONE,
    BY_ORIGIN,
    BY_TYPE,
    BY_FAMILY, /* a base class with its subclasses */
    BY_PROGRAM,
    GROUP_KINDS
};

/* Who accesses what. */
struct access_kind {
    const struct code_place *place;
    const char *zone; /* NULL outside all; equal names are one */
    const struct origin *origin;
    const struct data_type *type; /* or NULL */
};

/* A row of one of the profile's tables. */
struct group {
    struct access_kind example;
    double sampled_lines;
    size_t sampled_frames;
    struct line_sketch *sketch; /* while a frame is sampled */
    LIST_OF(struct tally *) tallies;
};

/* The lines that one kind of access fetched in this frame, or was the first to touch in it. */
struct touched_lines {
    uint64_t frame;
    struct line_sketch *sketch; /* NULL in a frame in which it is not sampled */
    struct line_sketch *room;
    bool was_sampled;
    struct group *groups[GROUP_KINDS];
};

struct tally_key {
    struct access_kind kind;
    uint32_t first_field, last_field; /* the last may be in the next item, and so come earlier */
    bool is_store;
};

struct tally {
    uint32_t frame;
    bool has_fields;
    struct touched_lines *lines;
    uint64_t now[COUNT_KINDS];
    struct tally_key key;
    uint64_t total[COUNT_KINDS];
};

/* Of a field, in bytes: what came into L1, and what was used before it left. */
enum { FETCHED_BYTES, USED_BYTES, FIELD_COUNTS };

/* FIELD_COUNTS counts for each field of a type. */
struct field_tally {
    uint32_t frame;
    uint64_t *now, *total;
};

enum { FALSE_MISSES, TRUE_MISSES, FALSE_LINES, TRUE_LINES, FIGHT_COUNTS };

struct fighter {
    const struct tally *tally;
    size_t thread, offset; /* in the cache line */
};

/* Misses of one thread in lines that another had written to. */
struct fight_tally {
    struct fighter loser, writer;
    uint32_t line; /* the last in which that happened */
    uint32_t frame;
    uint64_t now[FIGHT_COUNTS], total[FIGHT_COUNTS];
};

struct open_count {
    uint64_t *now, *total;
    size_t count;
};

/* Set `arena`, and leave the rest zero. */
struct tallies {
    struct arena *arena;
    uint64_t frame;
    size_t counted_frames;
    uint16_t team; /* changes whenever a thread starts */
    struct slabs slabs;
    struct hash_map tally_map, line_map, group_map, field_map, fight_map;
    LIST_OF(struct group *) groups[GROUP_KINDS];
    LIST_OF(struct fight_tally *) fights;

    /* Of this frame. */
    LIST_OF(struct open_count) open_counts;
    LIST_OF(struct touched_lines *) open_lines;
};

struct tally *tally_for(struct tallies *tallies, const struct tally_key *key);

/* These can then be added to until the frame ends. The type must have fields. */
uint64_t *open_fields(struct tallies *tallies, const struct data_type *type);
void open_tally(struct tallies *tallies, struct tally *tally);

void open_lines(struct tallies *tallies, struct touched_lines *lines);

/* For the lines that it touches. NULL if those are of no interest in this frame. */
static inline struct line_sketch *sketch_of(struct tallies *tallies, const struct tally *tally) {
    if (__builtin_expect(tally->lines->frame != tallies->frame + 1, false)) {
        open_lines(tallies, tally->lines);
    }
    return tally->lines->sketch;
}

/* It is open. */
struct fight_tally *fight_tally_for(struct tallies *tallies, struct fighter loser,
                                    struct fighter writer);

void tallies_end_frame(struct tallies *tallies, bool is_counted);
void tallies_free(struct tallies *tallies);

#endif
