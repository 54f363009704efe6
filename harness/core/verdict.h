/* From samples to speed-ups and a winner. */
#ifndef HARNESS_VERDICT_H
#define HARNESS_VERDICT_H

#include "duel.h"

/* A winner's whole interval against every rival must be above this. */
#define WINNING_RATIO 1.03
/* A waiting_ratio above this means that something else ran on the core. */
#define SHARED_CORE_RATIO 1.25

/* Fills in the figures of the entries that are ok, and the duel's baseline, best and winner. */
void judge_duel(struct duel *duel);

/* The half-width, as a log ratio, of the widest interval against the fastest entry. */
double widest_margin(const struct duel *duel);

/* Wall time over CPU time: in the timed frames, or with threads, while they all spin. */
double waiting_ratio(const struct duel *duel);

#endif
