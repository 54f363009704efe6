#include "base/os/rand_state.h"

#include "base/os/windows/image.h"

/* The C library keeps its state to itself, so a DLL's calls come here. The numbers are the same. */
static struct rand_state unseeded = {{1}}, *current = &unseeded;

static int next_number(void) {
    uint32_t state = (uint32_t)current->words[0] * 214013 + 2531011;
    current->words[0] = (int32_t)state;
    return (int)(state >> 16 & RAND_MAX);
}

static void seed_numbers(unsigned seed) {
    current->words[0] = (int32_t)seed;
}

void rand_state_start(struct rand_state *state, unsigned seed) {
    rand_state_resume(state);
    seed_numbers(seed);
}

void rand_state_resume(struct rand_state *state) {
    current = state;
}

void redirect_rand(const struct import *import) {
    if (text_matches(import->name, "rand srand")) {
        redirect(import,
                 *import->name == 'r' ? (any_function)next_number : (any_function)seed_numbers);
    }
}
