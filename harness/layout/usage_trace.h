/* Finds out which fields each system uses, by a traced run of a sample of the items. */
#ifndef HARNESS_LAYOUT_USAGE_TRACE_H
#define HARNESS_LAYOUT_USAGE_TRACE_H

#include "layout/case_code.h"

struct probe_build {
    const struct systems_file *file;
    const struct item_layout *layout; /* with gaps, or the struct as it is */
    const char *library;              /* a traced probe of that layout */
    size_t item_count;
};

/* With gaps, it may find instead that the item `needs_whole`, and says so there. */
bool trace_usage(struct usage *usage, struct item *item, struct probe_build request,
                 struct arena *arena, struct failure *failure);

#endif
