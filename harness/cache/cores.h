/* The data caches of several cores. The last level is shared, unless it is the only one, and the
 * others are private. A store takes its line away from all other cores.
 *
 * It counts nothing itself. Each line of L1 has room for what its user knows of it, and lines are
 * numbered densely from 1. */
#ifndef HARNESS_CACHE_CORES_H
#define HARNESS_CACHE_CORES_H

#include "cache/line_sketch.h"
#include "cache/lru.h"
#include "cache/prefetcher.h"

enum { CORE_LIMIT = 64, MOST_WAYS = 256, MOST_INNER_LINES = 1 << 14, LINE_HINTS = 1 << 13 };

#define NO_KEY UINT64_MAX

/* A mask has a bit for each byte, or for each 64th of a longer line. */
struct cached_line {
    uint64_t key; /* a second number for it, which the user has at hand sooner; or NO_KEY */
    uint32_t line;
    struct sketch_mark mark;
    uint64_t written; /* the bytes whose stores need not be announced again */
    /* These are the user's, and a fetch zeroes them. */
    uint64_t used, stale;
    void *fetcher, *fight;
    char padding[8]; /* to a power of two */
};

struct core {
    size_t number;
    struct cached_line *lines; /* set after set */
    uint64_t *stamps;          /* of their last use */
    uint64_t clock;
    uint16_t hints[LINE_HINTS];    /* where a line may be, by the low bits of its key */
    struct lru tags;               /* of `lines`, and in the same order */
    struct lru outer[LEVEL_LIMIT]; /* by level */
    struct prefetcher prefetcher;
};

/* What is known of a line that several cores may hold. */
struct line_owners {
    uint64_t holders;   /* may have it; the bit of core 0 is inverted, since it may have any */
    uint64_t losers;    /* lost it to a store, and have not fetched it since */
    uint64_t written;   /* by the last core to take it */
    const void *writer; /* as cores_write was given it */
    uint8_t writing_core;
    uint8_t first_written; /* the lowest bit of that store */
    uint8_t transfers;     /* these two are the user's */
    uint32_t frame;
};

struct cores {
    struct geometry geometry;
    unsigned shifts[LEVEL_LIMIT]; /* of the line sizes */
    size_t private_levels;
    struct lru shared;
    struct core *cores[CORE_LIMIT];
    size_t count;
    struct sparse_table owners;
};

/* Within MOST_WAYS and MOST_INNER_LINES. */
void cores_start(struct cores *cores, const struct geometry *geometry);
void cores_free(struct cores *cores);

/* Makes it on first use. Core 0 must be the first. */
struct core *core_numbered(struct cores *cores, size_t number);

/* NULL if it is not in L1, or only takes longer to find. */
static inline struct cached_line *core_hit(struct core *core, uint64_t key) {
    size_t index = core->hints[key % LINE_HINTS];
    if (core->lines[index].key != key) {
        return NULL;
    }
    core->stamps[index] = ++core->clock;
    return &core->lines[index];
}

struct fetch {
    struct cached_line *cached;
    size_t missed_levels;
    bool is_streamed;
    struct line_owners *taken; /* if it missed because another core had written to it */
};

/* `is_strided` says that a prefetcher which follows single instructions would foresee a miss. */
void cores_fetch(struct cores *cores, struct core *core, uint64_t key, uint32_t line,
                 bool is_strided, struct fetch *fetch);

/* For a store to bytes that are not among the line's `written`. */
void cores_write(struct cores *cores, struct core *core, struct cached_line *cached, uint64_t bytes,
                 const void *writer);

static inline size_t core_line_count(const struct core *core) {
    return (size_t)core->tags.sets * core->tags.stride;
}

#endif
