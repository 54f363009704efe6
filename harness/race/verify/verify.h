/* Proof that the entries of a duel do the same work: on the pattern's edge cases, and on the duel's
 * own frames. */
#ifndef HARNESS_RACE_VERIFY_VERIFY_H
#define HARNESS_RACE_VERIFY_VERIFY_H

#include "race/verify/skip_list.h"

/* Leaves ok only the entries that equal the pattern's reference or, where that is too slow, the
 * largest group of variants that agree. For timing, it also chooses the duel's cross-checks. False
 * if it was cut short, with the cause. */
bool verify_duel(struct duel *duel, enum purpose purpose, struct skip_list *skip_list,
                 struct failure *failure);

/* --- Verification that counts beyond one duel: a variant that fails here fails in all later duels
 * without being played. Both return false if they were cut short, with the cause. */

/* Verifies the duel. */
bool check_duel(struct duel *duel, struct skip_list *skip_list, struct failure *failure);

/* Checks the pattern's edge cases on those entries that have not been through them. A variant could
 * otherwise win by leaving out a case that the duel's input never has. */
bool screen_entries(const struct duel *duel, struct skip_list *skip_list, struct failure *failure);

/* Whether the pattern asks for thread safety, and no duel of the plan can test that here. */
bool leaves_thread_safety_unchecked(const struct plan *plan, const struct workload *workload,
                                    struct warning *warning);

#endif
