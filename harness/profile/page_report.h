/* A profile's page for the report, with what only that has: the chart of the frames, the annotated
 * source and the whole page of the worst frame. */
#ifndef HARNESS_PROFILE_PAGE_REPORT_H
#define HARNESS_PROFILE_PAGE_REPORT_H

#include "results/encoder.h"
#include "results/profile_results.h"

/* JSON's null if it is NULL. */
json_t *words_for_profile(const struct profile_result *profile);

#endif
