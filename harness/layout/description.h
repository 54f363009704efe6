/* The struct, its use and its layouts, as a results file keeps them. */
#ifndef HARNESS_LAYOUT_DESCRIPTION_H
#define HARNESS_LAYOUT_DESCRIPTION_H

#include "layout/study.h"

struct struct_result describe_struct(const struct study *study, struct arena *arena);

#endif
