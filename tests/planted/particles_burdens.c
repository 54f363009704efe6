/* Variants of `particles` whose frames cost what they are told to: a chain of multiplications that
 * dwarfs the real work. PLANTED_SLOWDOWN lengthens that of `tunable` by a percentage. */
#define cd_variant_particles_bitset original_of_particles_burdens
#include "particles/bitset.c" // NOLINT(bugprone-suspicious-include)

#include <stdlib.h>

enum { USUAL_STEPS = 10000, THRESHOLD_PERCENT = 37, FRAMES_BETWEEN_SPIKES = 25 };

static void advance_and_spin(void *state, struct cd_particle_step step, size_t steps) {
    advance(state, step);
    for (uint64_t value = 3; steps > 0; steps--) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
}

static void advance_steady(void *state, struct cd_particle_step step) {
    advance_and_spin(state, step, USUAL_STEPS);
}

static void advance_tunable(void *state, struct cd_particle_step step) {
    const char *percent = getenv("PLANTED_SLOWDOWN");
    advance_and_spin(state, step,
                     USUAL_STEPS * (100 + (percent ? strtoul(percent, NULL, 10) : 0)) / 100);
}

static void advance_in_steps(void *state, struct cd_particle_step step) {
    const struct system *system = state;
    size_t live = 0;
    for (size_t word = 0; word < system->words; word++) {
        live += (size_t)__builtin_popcountll(system->live[word]);
    }
    bool sparse = 100 * live < THRESHOLD_PERCENT * system->count;
    advance_and_spin(state, step, sparse ? USUAL_STEPS / 3 : USUAL_STEPS * 3);
}

static void advance_with_spikes(void *state, struct cd_particle_step step) {
    static size_t frame;
    advance_and_spin(state, step, ++frame % FRAMES_BETWEEN_SPIKES ? USUAL_STEPS : 20 * USUAL_STEPS);
}

#define BURDENED(name, advance)                                                                    \
    static const struct cd_particles_operations name = {create,  switch_off, switch_on,            \
                                                        advance, export_all, destroy};             \
    CD_VARIANT(particles, name, name, .kind = CD_USER)

BURDENED(steady, advance_steady);
BURDENED(tunable, advance_tunable);
BURDENED(cheap_when_sparse, advance_in_steps);
BURDENED(spikes, advance_with_spikes);
