/* The layouts that race. */
#ifndef HARNESS_LAYOUT_CANDIDATES_H
#define HARNESS_LAYOUT_CANDIDATES_H

#include "layout/layout.h"

typedef LIST_OF(struct item_layout) layout_list;

/* Some that cannot hold the struct. */
struct absent_layouts {
    const char *names; /* as text_matches takes them */
    const char *sentence;
};

struct layout_choice {
    layout_list layouts; /* the struct as declared comes first */
    LIST_OF(struct absent_layouts) absent;
};

/* The file's definition must be known. A grouping of the user's own may be wrong. */
bool choose_layouts(struct layout_choice *choice, const struct item *item,
                    const struct usage *usage, struct systems_file *file, struct arena *arena,
                    struct failure *failure);

#endif
