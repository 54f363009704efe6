/* Sorts the traced accesses of a system by item and by field. A visit is what a system does to one
 * item, for as long as that is among the last few that it has used. */
#ifndef HARNESS_LAYOUT_VISIT_TALLY_H
#define HARNESS_LAYOUT_VISIT_TALLY_H

#include "layout/layout.h"

enum { OPEN_VISITS = 8, NO_LEAF = UINT16_MAX };

struct traced_leaf {
    size_t offset, bytes; /* both 0 if it is left out */
    bool is_bits;
};

/* Where the items and their leaves are. In a layout with gaps, an element has the struct itself
 * and then each leaf with a gap on both sides. So an access that no array of fields could serve is
 * seen too. */
struct traced_items {
    size_t count, stride, item_bytes;
    bool has_gaps, allows_other_items;
    struct traced_leaf leaves[LEAF_LIMIT];
    size_t member_offsets[FIELD_COUNT_LIMIT]; /* in the struct itself; then zeros */
};

enum stray_access {
    STRAY_NONE,
    STRAY_WHOLE_ITEM, /* to the bytes of the item, not by a field's name */
    STRAY_PAST_FIELD,
    STRAY_OTHER_ITEM,
};

struct open_visit {
    size_t index; /* of its item, plus 1; or 0 */
    uint64_t last_access;
    bool is_given;
    struct leaf_set touched, read, written;
    uint16_t leaves[LEAF_LIMIT]; /* those that are touched */
    size_t leaf_count;
    uint32_t low[LEAF_LIMIT], high[LEAF_LIMIT];
};

struct visit_tally {
    struct traced_items items;
    const char *start; /* of the first */
    uint16_t *leaf_at; /* by offset: the leaf that is there, or the nearest to a gap */

    struct open_visit visits[OPEN_VISITS];
    struct system_usage *usage; /* or NULL */
    bool is_filling;
    uint64_t accesses;

    enum stray_access stray; /* the first */
    size_t stray_leaf;
    uint64_t stray_site;
    size_t cast_bytes;      /* of the struct itself, up to the last that a cast has reached */
    uint64_t bytewise_site; /* that clears or copies several fields at once, or 0 */
};

/* It is never freed, and takes all accesses that are followed. */
struct visit_tally *visit_tally_create(const struct traced_items *items, const char *start);

/* Around each call of a system, which is given those items. Its counts go into `usage`. */
void begin_call(struct visit_tally *tally, const size_t *given, size_t count,
                struct system_usage *usage);
void end_call(struct visit_tally *tally);

/* Turns the counts into shares. Returns the number of visits. */
double finish_usage(struct system_usage *usage);

#endif
