/* Times the verified entries of a duel, in a series of fresh processes. */
#ifndef HARNESS_MEASURE_H
#define HARNESS_MEASURE_H

#include "duel.h"

/* After the fewest processes, it goes on while the intervals are wide and `seconds` last. False if
 * it was cut short, with the cause. */
bool measure_duel(const struct arena *arena, struct duel *duel, double seconds,
                  struct failure *failure);

#endif
