/* How many items each entry of a series of sizes fits in a frame budget. */
#ifndef HARNESS_BUDGET_JSON_H
#define HARNESS_BUDGET_JSON_H

#include "series.h"

json_t *budget_to_json(const struct series *sizes, double budget_ns);

#endif
