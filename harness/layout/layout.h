/* Which fields each system uses, and one way to store the items: which fields share an array, and
 * in what order. */
#ifndef HARNESS_LAYOUT_LAYOUT_H
#define HARNESS_LAYOUT_LAYOUT_H

#include "layout/systems_file.h"

enum { VISIT_KIND_LIMIT = 96 };

/* A bit for each leaf. */
struct leaf_set {
    uint64_t words[LEAF_LIMIT / 64];
};

static inline bool has_leaf(const struct leaf_set *set, size_t leaf) {
    return set->words[leaf / 64] >> leaf % 64 & 1;
}

static inline void add_leaf(struct leaf_set *set, size_t leaf) {
    set->words[leaf / 64] |= UINT64_C(1) << leaf % 64;
}

/* Visits that use the same fields. Each item that a system reaches counts as a visit of its own. */
struct visit_kind {
    struct leaf_set leaves;
    double share; /* of the system's visits */
};

struct leaf_usage {
    double touches, reads, writes; /* shares of the system's visits */
    double bytes;                  /* that one of those visits spans, on average */
};

struct system_usage {
    double share;           /* as the file has it; 1 if it visits every item */
    double visits_per_item; /* in a frame */
    double far_visits;      /* the share that leads to an item far from the last few */
    bool is_random;
    struct leaf_usage leaves[LEAF_LIMIT];
    struct visit_kind kinds[VISIT_KIND_LIMIT]; /* any further kind counts as the most similar */
    size_t kind_count;
    bool has_effect;   /* it changes an item, or other memory */
    double later_work; /* thousands of frames on, as a multiple of that at first; or NAN */
};

/* It holds no pointers. */
struct usage {
    struct system_usage systems[SYSTEM_LIMIT];
    size_t system_count;
    struct leaf_set denormal_leaves; /* thousands of frames on */
    struct word handles_bytes;       /* FILE:LINE that clears or copies several fields at once */
};

/* How often a frame touches the leaf, for each item. */
double touches_per_item(const struct usage *usage, size_t leaf);

/* Whether every system uses all the leaves of the field alike. */
bool is_used_alike(const struct usage *usage, const struct item_field *field);

/* For a field of several leaves, the most of any. */
struct leaf_usage usage_of_field(const struct system_usage *system, const struct item_field *field);

enum { LINE_BYTES = 64, BLOCK_LANES = 8 };

/* A number for each leaf. Those with the same number share an array. */
struct grouping {
    uint16_t of_leaf[LEAF_LIMIT];
};

struct placed_field {
    const struct item_field *field;
    size_t offset; /* in an element */
};

struct layout_array {
    const char *name;
    LIST_OF(struct placed_field) fields; /* by offset */
    size_t bytes;                        /* of an element */
    size_t padded_to; /* an alignment that keeps an element in fewer lines, or 0 */
    size_t lanes;     /* items in an element: 1, or BLOCK_LANES */
    /* Of LAYOUT_REDEFINED. The pointer is among the fields, and leads into the next array. */
    size_t padding;
    const struct item_field *cold_pointer;
};

enum layout_kind {
    LAYOUT_DECLARED,  /* one array of the struct itself */
    LAYOUT_REDEFINED, /* the same, with a new definition */
    LAYOUT_GENERATED,
    LAYOUT_PROBE, /* one array of the struct and, after it, each leaf with a gap on both sides */
};

struct item_layout {
    const char *name, *summary;
    enum layout_kind kind;
    LIST_OF(struct layout_array) arrays; /* the most used first */
};

/* Whether an item is still one object, which has an address. */
static inline bool keeps_items_whole(const struct item_layout *layout) {
    return layout->kind <= LAYOUT_REDEFINED;
}

/* Whether its elements are the values of one field, with no struct around them. */
bool is_plain_array(const struct layout_array *array);

/* The field that is placed for this one: itself, or one that contains it. Its array is `*index`. */
const struct placed_field *find_placed(const struct item_layout *layout,
                                       const struct item_field *field, size_t *index);

/* Whether they have the same leaves in the same arrays. */
bool layouts_group_alike(const struct item_layout *a, const struct item_layout *b,
                         const struct item *item);

#endif
