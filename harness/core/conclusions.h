/* What follows from several duels of a results file together. */
#ifndef HARNESS_CONCLUSIONS_H
#define HARNESS_CONCLUSIONS_H

#include <jansson.h>

/* Writes `sweeps` and `budgets` anew, from the duels and `budget_ns`. */
void draw_conclusions(json_t *results);

#endif
