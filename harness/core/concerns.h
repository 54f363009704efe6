/* What limits or disturbs measurements on this machine, and how to mend each. */
#ifndef HARNESS_CONCERNS_H
#define HARNESS_CONCERNS_H

#include "rig.h"

struct concern {
    char cause[384];
    const char *cure;
    bool serious; /* a run warns of it; `doctor` lists the others too */
};

struct concerns {
    struct concern items[24];
    size_t count;
};

/* The rig must have been probed. */
void find_concerns(const struct rig *rig, struct concerns *concerns);

#endif
