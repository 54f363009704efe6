/* The cures that move the members of a struct. Each adds to the list if it could apply. */
#ifndef HARNESS_PROFILE_ADVICE_LAYOUT_CURES_H
#define HARNESS_PROFILE_ADVICE_LAYOUT_CURES_H

#include "profile/advice/proposal.h"

void propose_reordering(struct proposal *proposal);
void propose_keeping_out_of_line(struct proposal *proposal);
void propose_splits(struct proposal *proposal);

#endif
