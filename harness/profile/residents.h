/* Counts what becomes of the lines in one core's L1: who fetched each, how much of it was used
 * before it left, and who fought over it. A slot's `data` is the line's labels, and a miss's
 * `cause` is its tally. */
#ifndef HARNESS_PROFILE_RESIDENTS_H
#define HARNESS_PROFILE_RESIDENTS_H

#include "cache/model.h"
#include "profile/field_use.h"

/* A line that changes hands less often in a frame is handed over, and not fought over. The count
 * starts again with each new thread, which may have inherited another's stack or work. */
enum { LEAST_TRANSFERS = 4 };

/* What is seldom needed of a line in L1. */
struct resident_line {
    struct tally *fetcher; /* NULL once its use has been counted */
    uint64_t frame;        /* in which it was last touched */
    uint64_t stale;        /* the bytes that another thread had written; if 0, the rest is unset */
    struct fight_tally *fight;
    struct line_owners *owners;
    bool is_first_false; /* its miss is the reason that the line counts as falsely shared */
};

struct residents {
    struct model *model;
    struct core *core;
    struct tallies *tallies;
    struct field_use *field_use;
    struct resident_line lines[]; /* by slot */
};

/* Serves them, and counts them. */
void finish_misses(struct residents *residents);

/* What a later frame uses of these lines is not counted, since it did not fetch them. */
void count_use_of_residents(struct residents *residents);

/* For a line that begin_miss has found in L1. */
void note_first_touch(struct residents *residents, const struct miss *found);

/* With several cores: whether an access to those bytes of the line needs keep_coherent. */
HOT bool is_contested(const struct residents *residents, size_t slot, uint64_t used,
                      uint64_t stored) {
    return (stored & ~residents->core->written[slot]) | (used & residents->lines[slot].stale);
}

void keep_coherent(struct residents *residents, size_t slot, uint64_t used, uint64_t stored,
                   const struct tally *writer);

#endif
