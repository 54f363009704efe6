/* What the headings of a table of positions are usually called. */
#ifndef HARNESS_INPUT_HEADINGS_H
#define HARNESS_INPUT_HEADINGS_H

#include "input/cell.h"

enum role { ROLE_FRAME, ROLE_ID, ROLE_X, ROLE_Y, ROLE_Z, ROLE_COUNT };

extern const char *const role_names[ROLE_COUNT];

/* How surely a heading names a role. */
enum fit { FIT_NONE, FIT_RARE, FIT_LAST_RESORT, FIT_USUAL };

/* For the frame, those below FIT_USUAL may be times. */
enum fit heading_fit(struct cell heading, enum role role);

/* Apart from case, punctuation and any unit in brackets. */
bool headings_are_alike(struct cell a, struct cell b);

#endif
