/* From a file of systems to a pattern in the catalog, whose cases are the layouts of its struct.
 *
 * Nothing here depends on the machine, the sizes or the parameters of a run. So a later command
 * makes the same layouts again from the same file. */
#ifndef HARNESS_LAYOUT_STUDY_H
#define HARNESS_LAYOUT_STUDY_H

#include "layout/candidates.h"
#include "layout/case_code.h"
#include "results/struct_results.h"

/* It lasts as long as the catalog. */
struct study {
    const char *pattern;
    struct item item;
    debug_variable_list globals;
    struct systems_file file; /* as the first toolchain reads it */
    struct usage usage;
    layout_list layouts, built;
    struct struct_result description;
};

/* Whether it is source that includes <cacheduel/layout.h>. */
bool is_systems_file(const char *path);

/* `variants` are those of --variant. The second time that a path is given, it only builds the
 * layouts again with other options. */
bool add_layouts_from(const char *path, const struct compile_options *options,
                      const struct names *variants, struct failure *failure);

/* In the order in which they were added; NULL past the last. */
const struct study *study_at(size_t index);

#endif
