/* A variant of `particles` that is right in every timed scenario, and wrong in an edge case. */
#define cd_variant_particles_bitset original_of_particles_faults
#include "particles/bitset.c" // NOLINT(bugprone-suspicious-include)

static void toggle(void *state, const uint32_t *ids, size_t count) {
    struct system *system = state;
    for (size_t i = 0; i < count; i++) {
        system->live[ids[i] / WORD_BITS] ^= bit_of(ids[i]);
    }
}

static const struct cd_particles_operations toggles = {create,  toggle,     toggle,
                                                       advance, export_all, destroy};
CD_VARIANT(particles, toggles, toggles, .kind = CD_USER);
