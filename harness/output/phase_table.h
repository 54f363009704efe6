/* The times and misses of the phases that a user's cases name. */
#ifndef HARNESS_OUTPUT_PHASE_TABLE_H
#define HARNESS_OUTPUT_PHASE_TABLE_H

#include "output/table.h"
#include "results/results.h"

/* False, with no table to release, if the duel has none. */
bool make_phase_table(struct table *table, const struct duel_result *duel);
bool make_phase_miss_table(struct table *table, const struct duel_result *analyzed);

#endif
