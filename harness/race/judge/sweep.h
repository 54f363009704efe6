/* Who wins over which range of a series, and between which points the lead changes hands. */
#ifndef HARNESS_RACE_JUDGE_SWEEP_H
#define HARNESS_RACE_JUDGE_SWEEP_H

#include "race/judge/series.h"

struct sweep derive_sweep(const struct series *series, struct arena *arena);

/* Whether a crossover with the baseline is also among those of the lead. */
bool is_change_of_lead(const struct sweep *sweep, const struct crossover *crossover);

#endif
