/* The part of the report's input that holds the summary and the causes. */
#ifndef HARNESS_RACE_WORDS_REPORT_SUMMARY_H
#define HARNESS_RACE_WORDS_REPORT_SUMMARY_H

#include "results/encoder.h"
#include "results/results.h"

json_t *words_for_summary(const struct results *results, struct arena *arena);
json_t *words_for_causes(const struct results *results, const struct duel_result *duel,
                         struct arena *arena);

#endif
