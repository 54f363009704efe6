/* The source lines that a report shows. Results hold none, so they come from the source tree: from
 * a file that has the name and the digest of the file that was built. */
#ifndef HARNESS_CLI_REPORT_SOURCE_H
#define HARNESS_CLI_REPORT_SOURCE_H

#include "base/names.h"
#include "results/results.h"

/* Looks in the kit, and in `folders` or else the current folder. Returns sentences that say whose
 * source the page will hold, and whose was not found. */
text_list add_source(struct results *runs, size_t count, const struct names *folders,
                     struct arena *arena);

/* Files from release 1.1.0 and earlier come with theirs. */
void remove_source(struct results *runs, size_t count);

#endif
