/* A profile's findings in words. */
#ifndef HARNESS_OUTPUT_FINDING_TEXT_H
#define HARNESS_OUTPUT_FINDING_TEXT_H

#include "results/profile_results.h"

struct worded_finding {
    const char *headline, *detail;
    const char *saving; /* NULL if it only says that there is no finding */
};

typedef LIST_OF(struct worded_finding) worded_finding_list;

/* At least one. */
worded_finding_list describe_findings(const struct profile_result *profile, struct arena *arena);

#endif
