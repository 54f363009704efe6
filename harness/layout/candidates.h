/* The layouts that race. */
#ifndef HARNESS_LAYOUT_CANDIDATES_H
#define HARNESS_LAYOUT_CANDIDATES_H

#include "layout/layout.h"

typedef LIST_OF(struct item_layout) layout_list;

/* The struct as declared comes first. A grouping of the user's own may be wrong. */
bool choose_layouts(layout_list *layouts, const struct item *item, const struct usage *usage,
                    const struct systems_file *file, struct arena *arena, struct failure *failure);

#endif
