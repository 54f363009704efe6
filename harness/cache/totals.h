/* What a study of frames finds. Counts are totals over the counted frames. It holds no pointer,
 * so it can be written by one process and read by another. */
#ifndef HARNESS_CACHE_TOTALS_H
#define HARNESS_CACHE_TOTALS_H

#include "base/limits.h"
#include "base/text.h"
#include "cache/curve.h"
#include "cache/picture.h"
#include "cache/prefetcher.h"

enum miss_cause {
    COMPULSORY, /* the line is new, or was flushed */
    CAPACITY,   /* a fully associative cache of this size would have missed too */
    CONFLICT,
    CAUSE_COUNT
};

enum { SITE_SLOTS = 4096 };

struct level_tally {
    uint64_t misses;
    uint64_t by_pattern[PATTERN_COUNT], by_cause[CAUSE_COUNT];
};

struct phase_tally {
    struct word name;
    uint64_t accesses;
    uint64_t misses[LEVEL_LIMIT];
    uint64_t pictured_from, pictured_until; /* in the picture's time */
};

/* A free slot has no misses. */
struct site_tally {
    int32_t site;
    uint64_t misses[LEVEL_LIMIT];
};

struct miss_totals {
    size_t frames;
    uint64_t accesses;
    struct level_tally levels[LEVEL_LIMIT];
    uint64_t tlb_misses;

    /* A line's visit starts with a miss in the innermost cache, or its first touch in a frame. */
    uint64_t visits, written_visits, used_bytes;
    uint64_t touched_lines; /* distinct within each frame */

    struct curve curve;
    struct phase_tally phases[PHASE_LIMIT];
    size_t phase_count;
    struct site_tally sites[SITE_SLOTS];
    struct picture picture;
};

/* The smallest cache that misses no more than a twentieth of the lines that a frame touches, apart
 * from those that are new. */
static inline size_t profile_working_set_lines(const struct miss_totals *profile) {
    return curve_lines_for(&profile->curve, profile->touched_lines / 20);
}

#endif
