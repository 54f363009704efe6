/* A cache analysis as it stands in a results file. */
#ifndef HARNESS_ANALYSIS_JSON_H
#define HARNESS_ANALYSIS_JSON_H

#include "analysis.h"
#include "json_values.h"

/* Drops from the duel the entries that could not be analysed. */
json_t *analyzed_duel_to_json(struct duel *duel, const struct analysis *analyses,
                              const struct analyst *analyst);

/* A duel's `cache_model`. */
json_t *geometry_to_json(const struct geometry *geometry);

#endif
