/* Prints what changed between two runs, duel by duel. */
#ifndef HARNESS_RACE_WORDS_COMPARISON_H
#define HARNESS_RACE_WORDS_COMPARISON_H

#include "results/gates.h"
#include "results/results.h"

struct comparison_totals print_comparison(const struct results *old, const struct results *fresh,
                                          struct gates gates);

#endif
