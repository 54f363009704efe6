/* Chooses the variants against which each entry's state is checked after it has been timed. */
#ifndef HARNESS_VERIFY_CROSS_CHECKS_H
#define HARNESS_VERIFY_CROSS_CHECKS_H

#include "verify/variant_runs.h"

/* Fills in the duel's `cross_checks`, from the variants that agree with `expected`. */
void choose_cross_checks(struct variant_runs *runs, const struct variant_run *expected);

#endif
