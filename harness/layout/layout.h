/* One way to store the items: which fields share an array, and in what order. */
#ifndef HARNESS_LAYOUT_LAYOUT_H
#define HARNESS_LAYOUT_LAYOUT_H

#include "layout/usage.h"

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
};

enum layout_kind {
    LAYOUT_DECLARED, /* one array of the struct itself */
    LAYOUT_GENERATED,
    LAYOUT_PROBE, /* one array of the struct and, after it, each leaf with a gap on both sides */
};

struct item_layout {
    const char *name, *summary;
    enum layout_kind kind;
    LIST_OF(struct layout_array) arrays; /* the most used first */
};

/* Whether its elements are the values of one field, with no struct around them. */
bool is_plain_array(const struct layout_array *array);

/* The field that is placed for this one: itself, or one that contains it. Its array is `*index`. */
const struct placed_field *find_placed(const struct item_layout *layout,
                                       const struct item_field *field, size_t *index);

/* Whether they have the same leaves in the same arrays. */
bool layouts_group_alike(const struct item_layout *a, const struct item_layout *b,
                         const struct item *item);

#endif
