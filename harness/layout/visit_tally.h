/* Sorts the traced accesses of one visit by field. In the probe's layout each field has a gap on
 * both sides, so an access that no other layout could serve is seen too. */
#ifndef HARNESS_LAYOUT_VISIT_TALLY_H
#define HARNESS_LAYOUT_VISIT_TALLY_H

#include "cachesim/tap.h"
#include "layout/case_code.h"

enum stray_access {
    STRAY_NONE,
    STRAY_WHOLE_ITEM, /* to the bytes of the item, not by a field's name */
    STRAY_PAST_FIELD,
    STRAY_OTHER_ITEM,
};

struct visited_item {
    char *start; /* or NULL */
    struct leaf_set touched, read, written;
    uint16_t leaves[LEAF_LIMIT]; /* those that are touched */
    size_t leaf_count;
    uint32_t low[LEAF_LIMIT], high[LEAF_LIMIT];
};

struct visit_tally {
    const struct item *item;
    char *items;   /* `count` of them, and one more on either side that is never visited */
    char *earlier; /* a copy, to find a store that the compiler does not report */
    size_t count, stride;
    size_t offsets[LEAF_LIMIT]; /* by leaf; 0 for one that no system names */
    uint16_t *leaf_at;          /* by offset: the leaf that is there, or the nearest to a gap */

    struct visited_item visited[2];
    bool allows_whole_item, uses_other_memory;
    uint64_t accesses;

    enum stray_access stray; /* the first */
    size_t stray_leaf;
    int32_t stray_site;
};

/* It is never freed, and takes all of the tap's accesses. */
struct visit_tally *visit_tally_create(const struct item *item, const struct item_layout *probe,
                                       const struct probe_functions *functions, size_t most_items,
                                       struct tap *tap);

static inline char *tallied_item(const struct visit_tally *tally, size_t index) {
    return tally->items + index * tally->stride;
}

/* The second may be NULL. */
void begin_visit(struct visit_tally *tally, char *first, char *second);
/* Adds its counts to `usage`, unless that is NULL. */
void end_visit(struct visit_tally *tally, struct tap *tap, struct system_usage *usage);

/* Turns the counts into shares. Returns the number of visits. */
double finish_usage(struct system_usage *usage);

#endif
