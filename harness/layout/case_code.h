/* The user's file, made into a case that plays its systems on one layout.
 *
 * Where the fields lie in several arrays, a CD_ITEM is a few pointers into the layout's arrays, and
 * `u->hp` becomes `u->hot->hp`. The systems are inlined into loops that take the arrays as
 * `restrict`, which leaves the code that one would write by hand. */
#ifndef HARNESS_LAYOUT_CASE_CODE_H
#define HARNESS_LAYOUT_CASE_CODE_H

#include "layout/layout.h"

struct case_source {
    const char *pattern;
    const struct item *item;
    const struct systems_file *file;
    const debug_variable_list *globals;
    const struct usage *usage; /* NULL for a probe */
};

/* The library of a probe has no case, but a variable of this name and type. */
#define PROBE_FUNCTIONS "cd_probe_functions"

struct probe_functions {
    size_t (*stride)(void);
    size_t (*offset)(size_t field); /* among gaps */
    double (*share)(size_t system);
    char *(*create)(size_t count); /* returns the first element, or NULL */
    void (*fill)(size_t index);
    void (*visit)(size_t system, size_t first, size_t second);
};

bool generate_case(const struct case_source *source, const struct item_layout *layout,
                   struct recipe *recipe, struct arena *arena, struct failure *failure);

#endif
