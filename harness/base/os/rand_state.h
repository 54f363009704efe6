/* The state behind the C library's rand and random, so that each user of them can have its own. */
#ifndef HARNESS_BASE_OS_RAND_STATE_H
#define HARNESS_BASE_OS_RAND_STATE_H

#include <stdint.h>

struct rand_state {
    int32_t words[32];
};

/* After either, rand uses this state, which must outlive that use. */
void rand_state_start(struct rand_state *state, unsigned seed);
void rand_state_resume(struct rand_state *state);

#endif
