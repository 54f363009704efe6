/* Plays the systems on a few thousand items in a traced build, to find which fields they use. */
#ifndef HARNESS_LAYOUT_USAGE_TRACE_H
#define HARNESS_LAYOUT_USAGE_TRACE_H

#include "layout/case_code.h"

/* `library` is a traced build of the `probe` layout. A system that no layout can serve, as by
 * pointer arithmetic across fields, is a failure. */
bool trace_usage(struct usage *usage, const struct case_source *source,
                 const struct item_layout *probe, const char *library, struct failure *failure);

#endif
