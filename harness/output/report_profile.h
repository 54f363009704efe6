/* A profile, for the report: its findings, tables, structs and source, in finished words. */
#ifndef HARNESS_OUTPUT_REPORT_PROFILE_H
#define HARNESS_OUTPUT_REPORT_PROFILE_H

#include "results/encoder.h"
#include "results/profile_results.h"

/* JSON's null if it is NULL. */
json_t *words_for_profile(const struct profile_result *profile, struct arena *arena);

#endif
