/* The words that recommend a layout for a user's struct. */
#ifndef HARNESS_OUTPUT_RECOMMENDATION_TEXT_H
#define HARNESS_OUTPUT_RECOMMENDATION_TEXT_H

#include "output/sentence.h"
#include "results/results.h"

/* For the summary, whose duel is one of layouts. The conclusions must be drawn. */
struct sentence describe_recommendation(const struct results *results,
                                        const struct duel_result *duel);

#endif
