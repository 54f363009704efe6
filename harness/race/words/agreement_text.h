/* The verdicts of several runs side by side, in words for the report. */
#ifndef HARNESS_RACE_WORDS_AGREEMENT_TEXT_H
#define HARNESS_RACE_WORDS_AGREEMENT_TEXT_H

#include "results/encoder.h"
#include "results/results.h"

json_t *words_side_by_side(const struct results *runs, size_t count, struct arena *arena);

#endif
