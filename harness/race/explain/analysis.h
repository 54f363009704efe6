/* Gives each entry of some duels its simulated cache figures, or the reason why it has none. */
#ifndef HARNESS_RACE_EXPLAIN_ANALYSIS_H
#define HARNESS_RACE_EXPLAIN_ANALYSIS_H

#include "cache/geometry.h"
#include "race/duel.h"
#include "race/plan/plan.h"
#include "results/results.h"

/* The traced code must be loaded. False if it was cut short, with the cause. */
bool analyze_duels(struct duel *const *duels, size_t count, const struct geometry *geometry,
                   struct failure *failure);

/* --- Analyses just the entries that a run's summary shows, so that it can give their causes. */

/* `results` holds the plan's duels, in their order, and gets the analyses. */
bool analyze_lessons(struct results *results, const struct plan *plan, struct failure *failure);

#endif
