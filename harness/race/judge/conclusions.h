/* Derives what follows from several duels of a results file together. */
#ifndef HARNESS_RACE_JUDGE_CONCLUSIONS_H
#define HARNESS_RACE_JUDGE_CONCLUSIONS_H

#include "results/results.h"

/* Replaces the sweeps and budgets, going by the duels and `budget_ns`. */
void draw_conclusions(struct results *results);

#endif
