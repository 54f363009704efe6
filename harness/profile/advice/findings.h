/* A profile's findings in words. */
#ifndef HARNESS_PROFILE_ADVICE_FINDINGS_H
#define HARNESS_PROFILE_ADVICE_FINDINGS_H

#include "present/page.h"
#include "results/profile_results.h"

/* At least one. Each has the functions, lines and types that it is about as its subjects. */
worded_finding_list describe_findings(const struct profile_result *profile, struct arena *arena);

#endif
