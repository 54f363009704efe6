/* Chooses the further duels that narrow a run's crossovers. It goes by the results alone, so a
 * resumed run carries on where the last one stopped. */
#ifndef HARNESS_NARROWING_H
#define HARNESS_NARROWING_H

#include "json_values.h"
#include "plan.h"

/* `results` holds all the plan's duels, and its conclusions. False if none is worth playing. */
bool next_narrowing(const json_t *results, const struct plan *plan, struct fixture *fixture);

#endif
