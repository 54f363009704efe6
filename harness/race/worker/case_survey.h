/* Plays the cases of a user's duel at a few small sizes, to learn what a built-in pattern states:
 * how its memory grows with n, and whether it uses threads. */
#ifndef HARNESS_RACE_WORKER_CASE_SURVEY_H
#define HARNESS_RACE_WORKER_CASE_SURVEY_H

#include "race/catalog/user_patterns.h"
#include "race/plan/plan.h"
#include "race/warning.h"

/* The plan needs only its environment and preset. Returns whether there is a warning about the
 * default sizes. */
bool survey_cases(struct user_pattern *pattern, const struct plan *plan, struct warning *warning);

#endif
