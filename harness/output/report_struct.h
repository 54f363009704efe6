/* A user's struct, for the report: its table of uses and its cache lines, in finished words. */
#ifndef HARNESS_OUTPUT_REPORT_STRUCT_H
#define HARNESS_OUTPUT_REPORT_STRUCT_H

#include "results/encoder.h"
#include "results/struct_results.h"

/* JSON's null if it is NULL. */
json_t *words_for_struct(const struct struct_result *described, struct arena *arena);

#endif
