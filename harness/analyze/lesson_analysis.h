/* Analyses just the entries that a run's summary shows, so that it can give their causes. */
#ifndef HARNESS_ANALYZE_LESSON_ANALYSIS_H
#define HARNESS_ANALYZE_LESSON_ANALYSIS_H

#include "plan/plan.h"
#include "results/results.h"

/* `results` holds the plan's duels, in their order, and gets the analyses. */
bool analyze_lessons(struct results *results, const struct plan *plan, struct failure *failure);

#endif
