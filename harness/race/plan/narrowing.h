/* Chooses the further duels that narrow a run's crossovers and thresholds. */
#ifndef HARNESS_RACE_PLAN_NARROWING_H
#define HARNESS_RACE_PLAN_NARROWING_H

#include "race/plan/plan.h"
#include "results/results.h"

/* --- Chooses the further duels that narrow a run's crossovers. It goes by the results alone, so a
 * resumed run carries on where the last one stopped. */

/* `results` holds all the plan's duels, and its conclusions. False if none is worth playing. */
bool next_narrowing(const struct results *results, const struct plan *plan,
                    struct planned_duel *planned);

/* --- Chooses the further duels, of a pattern's plain way and its cure alone, that show where the
 * cure stops paying. It goes by the results alone, so a resumed run carries on where the last
 * stopped.
 */

/* `results` holds all the plan's duels, and its conclusions. False if none is worth playing. */
bool next_threshold_duel(const struct results *results, const struct plan *plan,
                         struct planned_duel *planned);

#endif
