/* Chooses which fields share an array, by the estimate of array_cost.h. */
#ifndef HARNESS_LAYOUT_GROUPINGS_H
#define HARNESS_LAYOUT_GROUPINGS_H

#include "layout/array_cost.h"

/* The fields that are used most in group 0, and the others in group 1. */
struct grouping split_hot_from_cold(const struct cost_model *model);

/* A group for each field. A nested struct is split where that pays. */
struct grouping split_by_field(const struct cost_model *model);

/* From a group for each field, it merges groups and moves fields for as long as the cost falls.
 * The unused fields share a group. */
struct grouping search_grouping(const struct cost_model *model);

/* `lists` is as CD_GROUPING was given them. */
bool parse_grouping(struct grouping *grouping, const char *lists, const struct item *item,
                    struct arena *arena, struct failure *failure);

#endif
