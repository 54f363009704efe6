/* Times the verified entries of a duel, in a series of fresh processes, and judges them. */
#ifndef HARNESS_RACE_MEASURE_MEASURE_H
#define HARNESS_RACE_MEASURE_MEASURE_H

#include "race/duel.h"
#include "race/measure/measurement.h"

/* --- Finds what limits the worth of measured times, and words it as warnings. */

/* Whether the machine's speed differed much between the duels of a run. */
bool find_drift(const struct results *results, struct warning *warning);

/* `earlier` has the duels of the run so far. `baseline` is the index of the wanted one. False if it
 * was cut short, with the cause. */
bool measure_duel(struct duel *duel, const struct results *earlier, size_t baseline,
                  const struct duel_time *time, struct failure *failure);

#endif
