/* Proof that the entries of a duel do the same work. */
#ifndef HARNESS_VERIFY_H
#define HARNESS_VERIFY_H

#include "ledger.h"

/* Leaves ok only the entries that equal the pattern's reference or, where that is too slow, the
 * largest group of variants that agree. False if it was cut short, with the cause. */
bool verify_duel(const struct arena *arena, struct ledger *ledger, struct duel *duel,
                 struct failure *failure);

#endif
