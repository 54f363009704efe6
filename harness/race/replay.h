/* Has one entry play a recording, and print its answers as CSV on standard output. */
#ifndef HARNESS_RACE_REPLAY_H
#define HARNESS_RACE_REPLAY_H

#include "race/duel.h"

/* The entry must be ok. Returns REASON_NONE, or why it stopped. */
struct reason replay_entry(const struct duel *duel, const struct entry *entry);

#endif
