/* A file for `cacheduel layout` that resembles a profiled program: its struct, and a system for
 * each function that goes through the items. */
#ifndef HARNESS_LAYOUT_STARTER_H
#define HARNESS_LAYOUT_STARTER_H

#include "base/debug/type_origin.h"
#include "results/profile_results.h"

#define NO_LINK SIZE_MAX

struct modelled_system {
    const char *function;
    double visits;          /* in a frame, or in the whole run */
    bool is_in_order;       /* of their addresses */
    size_t link;            /* the field that leads from one item to the next, or NO_LINK */
    double *reads, *writes; /* by field, as shares of the visits */
};

typedef LIST_OF(struct modelled_system) modelled_system_list;

struct program_model {
    const struct type_row *type;
    const char *spelling; /* of the type, in code */
    struct type_origin origin;
    modelled_system_list systems; /* the busiest first */
    bool has_frames;
};

struct layout_starter {
    const char *name, *ending; /* for its file */
    size_t items;              /* for --n */
    const char *flags;         /* for --cflags, or NULL */
    const char *text;
    const char *obstacle; /* the compiler's error, if that is why it has a copy; or NULL */
};

/* It includes the program's own header if that compiles, and otherwise has a copy of the struct.
 * False if `layout` could not take the type. */
bool write_layout_starter(struct layout_starter *starter, const struct program_model *model,
                          struct arena *arena);

#endif
