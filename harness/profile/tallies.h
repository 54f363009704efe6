/* All that a profile counts. Counts join their totals only when a counted frame ends, so that
 * loading and shutting down are left out. */
#ifndef HARNESS_PROFILE_TALLIES_H
#define HARNESS_PROFILE_TALLIES_H

#include "cache/geometry.h"
#include "cache/line_sketch.h"
#include "profile/memory_map.h"

enum count {
    ACCESSES,
    USED_OF_FETCHED, /* bytes of the lines that it fetched, used by anyone before they left L1 */
    FIRST_USED,      /* bytes that it was the first to use since their line came */
    COHERENCE_MISSES,
    STREAMED_MISSES, /* for each number of levels that were missed, from 1 */
    SCATTERED_MISSES = STREAMED_MISSES + LEVEL_LIMIT,
    COUNT_KINDS = SCATTERED_MISSES + LEVEL_LIMIT
};

enum group_kind {
    BY_FUNCTION,
    BY_SYMBOL,
    BY_LINE,
    BY_ZONE,
    BY_ORIGIN,
    BY_TYPE,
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

/* The lines that one kind of access touched in this frame. */
struct touched_lines {
    struct group *groups[GROUP_KINDS];
    uint64_t frame;
    bool was_sampled;
    struct line_sketch sketch;
};

struct tally_key {
    struct access_kind kind;
    uint32_t first_field, last_field; /* the last may be in the next item, and so come earlier */
    bool is_store;
};

struct tally {
    uint64_t frame;
    struct touched_lines *lines;
    uint64_t now[COUNT_KINDS];
    struct tally_key key;
    uint64_t total[COUNT_KINDS];
};

/* How often these bytes of an array came into L1 as one line, and some were used. */
struct fetch_tally {
    const struct data_type *type;
    size_t offset, bytes;
    uint64_t frame, now, total;
};

enum { FALSE_MISSES, TRUE_MISSES, FOUGHT_LINES, FIGHT_COUNTS };

struct fighter {
    const struct tally *tally;
    size_t thread, offset; /* in the cache line */
};

/* Misses of one thread in lines that another had written to. */
struct fight_tally {
    struct fighter loser, writer;
    uint32_t line; /* the last in which that happened */
    uint64_t frame, now[FIGHT_COUNTS], total[FIGHT_COUNTS];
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
    struct hash_map tally_map, line_map, group_map, fetch_map, fight_map;
    LIST_OF(struct group *) groups[GROUP_KINDS];
    LIST_OF(struct fetch_tally *) fetches;
    LIST_OF(struct fight_tally *) fights;

    /* Of this frame. */
    LIST_OF(struct open_count) open_counts;
    LIST_OF(struct touched_lines *) open_lines;
};

/* What these return can be added to until the frame ends. */
struct tally *tally_for(struct tallies *tallies, const struct tally_key *key);
struct fetch_tally *fetch_tally_for(struct tallies *tallies, const struct data_type *type,
                                    size_t offset, size_t bytes);
struct fight_tally *fight_tally_for(struct tallies *tallies, struct fighter loser,
                                    struct fighter writer);

void tallies_end_frame(struct tallies *tallies, bool is_counted);
void tallies_free(struct tallies *tallies);

#endif
