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
    struct line_sketch *sketch; /* while a frame is sampled */
    LIST_OF(struct tally *) tallies;
};

/* The lines that one kind of access fetched in this frame, or was the first to touch in it. */
struct touched_lines {
    uint64_t frame;
    struct line_sketch *sketch; /* NULL in a frame in which it is not sampled */
    struct line_sketch *room;
    struct group *groups[GROUP_KINDS];
};

struct tally_key {
    struct access_kind kind;
    uint32_t first_field, last_field; /* the last may be in the next item, and so come earlier */
    bool is_store;
    const struct inline_chain *chain;
};

/* The misses of one line of code, when it was reached through the calls of one node. */
struct call_tally {
    uint32_t frame, node;
    uint64_t now[COUNT_KINDS];
    const struct inline_chain *chain;
    uint64_t total[COUNT_KINDS];
};

struct tally {
    uint32_t frame;
    bool has_fields;
    uint32_t number; /* in the bursts, or 0 */
    struct touched_lines *lines;
    uint32_t last_node;
    struct call_tally *last_call; /* in this frame */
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

typedef LIST_OF(struct open_count) count_list;

/* The counted frame with the most misses of the first level. */
struct worst_frame {
    uint64_t frame, misses;
    count_list counts;
    LIST_OF(uint64_t) values; /* that those had, one after another */
};

/* Set `arena`, and leave the rest zero. */
struct tallies {
    struct arena *arena;
    uint64_t frame;
    size_t counted_frames;
    uint64_t misses;       /* of L1, in all frames */
    double sampled_frames; /* that the working sets stand for */
    uint16_t team;         /* changes whenever a thread starts */
    struct slabs slabs;
    struct hash_map tally_map, line_map, group_map, field_map, fight_map, call_map;
    LIST_OF(struct group *) groups[GROUP_KINDS];
    LIST_OF(struct fight_tally *) fights;
    LIST_OF(struct call_tally *) calls;
    count_list all_counts;
    struct worst_frame worst;

    /* Of this frame. */
    count_list open_counts;
    LIST_OF(struct tally *) open_tallies;
    LIST_OF(struct touched_lines *) open_lines;
};

static inline uint64_t first_level_misses(const uint64_t counts[COUNT_KINDS]) {
    uint64_t misses = 0;
    for (size_t i = MISSES; i < COUNT_KINDS; i++) {
        misses += counts[i];
    }
    return misses;
}

/* Equal for places that are in one group of that kind. */
uint64_t key_of_place(const struct code_place *place, enum group_kind kind);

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

void find_call_tally(struct tallies *tallies, struct tally *tally, uint32_t node);

/* It is open, if the tally is. */
static inline struct call_tally *call_tally_of(struct tallies *tallies, struct tally *tally,
                                               uint32_t node) {
    if (__builtin_expect(tally->last_node != node, false)) {
        find_call_tally(tallies, tally, node);
    }
    return tally->last_call;
}

/* Gives the sums of the frame. */
void tallies_end_frame(struct tallies *tallies, bool is_counted, uint64_t sums[COUNT_KINDS]);
/* Makes all totals those of that frame alone, without working sets. */
void keep_only_worst_frame(struct tallies *tallies);
void tallies_free(struct tallies *tallies);

#endif
