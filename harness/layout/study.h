/* From a file of systems to a pattern in the catalog, whose cases are the layouts of its struct.
 *
 * The layouts depend only on the file and on the largest size that was asked for. So a later
 * command makes the same ones again, on any machine. */
#ifndef HARNESS_LAYOUT_STUDY_H
#define HARNESS_LAYOUT_STUDY_H

#include "layout/candidates.h"
#include "layout/case_code.h"
#include "race/plan/selection.h"
#include "results/struct_results.h"

/* It lasts as long as the catalog. */
struct study {
    const char *pattern;
    struct item item;
    debug_variable_list globals;
    struct systems_file file; /* as the first toolchain reads it */
    struct usage usage;
    struct definition source; /* of the struct, as the user has written it */
    struct layout_choice choice;
    layout_list built;
    struct struct_result description;
};

/* Whether it is source that includes <cacheduel/layout.h>. */
bool is_systems_file(const char *path);

/* The second time that a path is given, it only builds the
 * layouts again with other options. */
bool add_layouts_from(const char *path, const struct compile_options *options,
                      const struct selectors *selectors, struct failure *failure);

/* It must be one of the study's. */
const struct item_layout *layout_named(const struct study *study, const char *name);

/* In the order in which they were added; NULL past the last. */
const struct study *study_at(size_t index);

#endif
