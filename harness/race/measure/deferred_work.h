/* Finds work that a variant puts off until its state is exported, which no sample times. */
#ifndef HARNESS_RACE_MEASURE_DEFERRED_WORK_H
#define HARNESS_RACE_MEASURE_DEFERRED_WORK_H

#include "race/duel.h"

/* False if it was cut short, with the cause. */
bool drop_entries_that_defer_work(struct duel *duel, struct failure *failure);

#endif
