/* Plays each untrusted entry for ever more frames before it is timed. That shows work which it puts
 * off until its state is exported, and how many frames a case needs to reach its steady state. */
#ifndef HARNESS_RACE_MEASURE_REHEARSAL_H
#define HARNESS_RACE_MEASURE_REHEARSAL_H

#include "race/duel.h"

/* Drops those that cannot be timed truly, and sets the duel's `run_in_frames` and the usage of the
 * others. False if it was cut short, with the cause. */
bool rehearse_entries(struct duel *duel, struct failure *failure);

#endif
