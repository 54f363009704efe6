/* From a grouping to a layout: the order of the fields in each array, its padding and its name. */
#ifndef HARNESS_LAYOUT_PACKING_H
#define HARNESS_LAYOUT_PACKING_H

#include "layout/array_cost.h"

/* The leaves of group 0 go into blocks if `has_blocks`. Name the layout afterwards. */
struct item_layout pack_layout(const struct grouping *grouping, bool has_blocks,
                               const struct cost_model *model, const struct systems_file *file,
                               struct arena *arena);

/* Both move only the struct's own members. They have no arrays if there is nothing to move. */
struct item_layout reordered_layout(const struct cost_model *model, const struct systems_file *file,
                                    struct arena *arena);
struct item_layout split_layout(const struct cost_model *model, const struct systems_file *file,
                                struct arena *arena);

struct item_layout declared_layout(const struct item *item, struct arena *arena);
/* It leaves out the leaves that no system names, and its offsets are not known. */
struct item_layout probe_layout(const struct item *item, struct arena *arena);

#endif
