/* The value to try next inside a gap between two values of a parameter. */
#ifndef HARNESS_PLAN_BISECTION_H
#define HARNESS_PLAN_BISECTION_H

#include "stats/bracket.h"
#include "workloads/trial.h"

/* With as few digits as keep it near the middle. NAN if the gap has no room. */
double middle_of(struct bracket gap, const struct workload *workload, const char *parameter);

#endif
