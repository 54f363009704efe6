/* Finds the shape of the loops with which one line of code goes through some data. */
#ifndef HARNESS_PROFILE_ADVICE_WALKS_H
#define HARNESS_PROFILE_ADVICE_WALKS_H

#include "profile/advice/bursts.h"

/* In bytes. Each is 0 unless most steps agree on it. */
struct walk {
    size_t stride; /* of the inner loop, if that skips cache lines */
    size_t shift;  /* from one round of the outer loop to the next, if the rounds are alike */
};

struct walk find_walk(const struct bursts *bursts, const struct access_kind *kind);

#endif
