/* Takes a duel from its fixture to its verdict. All return false if cut short, with the cause. */
#ifndef HARNESS_REFEREE_H
#define HARNESS_REFEREE_H

#include "ledger.h"

struct referee {
    const struct rig *rig;
    struct ledger ledger;
};

/* Verifies only. A variant that fails here fails in later duels without being played. */
bool referee_check(struct referee *referee, struct duel *duel, struct failure *failure);

/* Tries the pattern's edge cases on entries that are new to it, then verifies, measures for about
 * `seconds` and judges. */
bool referee_race(struct referee *referee, struct duel *duel, double seconds,
                  struct failure *failure);

/* As referee_race, up to the measuring. */
bool referee_verify(struct referee *referee, struct duel *duel, struct failure *failure);

void referee_free(struct referee *referee);

#endif
