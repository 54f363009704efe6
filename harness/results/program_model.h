/* How a profiled program uses one struct: what `layout` needs for a starter. It is never saved. */
#ifndef HARNESS_RESULTS_PROGRAM_MODEL_H
#define HARNESS_RESULTS_PROGRAM_MODEL_H

#include "base/debug/type_origin.h"
#include "base/text.h"
#include "results/profile_results.h"

#include <string.h>

#define NO_LINK SIZE_MAX

struct modelled_system {
    const char *function;
    double visits;          /* in a frame, or in the whole run */
    bool is_in_order;       /* of their addresses */
    size_t link;            /* the field that leads from one item to the next, or NO_LINK */
    size_t link_word;       /* of the pointer, within that field */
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

/* With its namespaces, or without. */
static inline bool is_type_called(const struct type_row *type, const char *name) {
    size_t own = strlen(type->name), given = strlen(name);
    return own >= given && text_equal(type->name + own - given, name) &&
           (own == given || type->name[own - given - 1] == ':');
}

typedef LIST_OF(struct program_model) model_list;

#endif
