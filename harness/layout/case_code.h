/* The user's file, made into a case that plays its systems on one layout.
 *
 * There a CD_ITEM is a few pointers into the layout's arrays, and `u->hp` becomes `u->hot->hp`. The
 * systems are inlined into loops that take the arrays as `restrict`, which leaves the code that one
 * would write by hand. */
#ifndef HARNESS_LAYOUT_CASE_CODE_H
#define HARNESS_LAYOUT_CASE_CODE_H

#include "layout/layout.h"

struct case_source {
    const char *pattern;
    const struct item *item;
    const struct systems_file *file;
    const debug_variable_list *globals;
    const struct usage *usage; /* which the probe does without */
};

/* The library of a probe has no case, but these functions. Its CD_ITEM is the array's element. */
#define PROBE_FILL "cd_probe_fill"
#define PROBE_VISIT "cd_probe_visit"
#define PROBE_SHARE "cd_probe_share"
#define PROBE_OFFSET "cd_probe_offset"

struct probe_functions {
    void (*fill)(void *item, size_t index, size_t count);
    void (*visit)(size_t system, void *first, void *second);
    double (*share)(size_t system);
    size_t (*offset)(size_t field); /* past the last field, the size of an element */
};

bool generate_case(const struct case_source *source, const struct item_layout *layout,
                   struct recipe *recipe, struct arena *arena, struct failure *failure);

#endif
