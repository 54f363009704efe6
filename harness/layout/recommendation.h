/* Which layout of a user's struct to take, and the words that recommend it. */
#ifndef HARNESS_LAYOUT_RECOMMENDATION_H
#define HARNESS_LAYOUT_RECOMMENDATION_H

#include "results/results.h"

/* As draw_conclusions, and gives each duel of layouts its `recommended` and `advice`. */
void draw_conclusions_with_advice(struct results *results);

#endif
