/* The struct, its use and its layouts, as a results file keeps them. */
#ifndef HARNESS_LAYOUT_DESCRIPTION_H
#define HARNESS_LAYOUT_DESCRIPTION_H

#include "layout/candidates.h"
#include "results/struct_results.h"

struct struct_result describe_struct(const struct item *item, const struct usage *usage,
                                     const struct systems_file *file,
                                     const struct layout_choice *choice, struct arena *arena);

#endif
