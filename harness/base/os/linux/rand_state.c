#include "base/os/rand_state.h"

#include <stdlib.h>

static const struct rand_state *current;

void rand_state_start(struct rand_state *state, unsigned seed) {
    initstate(seed, (char *)state->words, sizeof state->words);
    current = state;
}

void rand_state_resume(struct rand_state *state) {
    if (state != current) {
        setstate((char *)state->words);
        current = state;
    }
}
