/* Finds a lead that a case owes to frames that repeat their input: the first frame has done the
 * work, or the branch predictor has learned it. */
#ifndef HARNESS_RACE_MEASURE_FRESH_INPUT_H
#define HARNESS_RACE_MEASURE_FRESH_INPUT_H

#include "race/duel.h"

/* For a duel that has been judged. If fresh input reverses its verdict, that is withdrawn. False if
 * it was cut short, with the cause. */
bool check_with_fresh_input(struct duel *duel, struct failure *failure);

#endif
