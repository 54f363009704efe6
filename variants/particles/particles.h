/* The contract of `particles`: a fixed set of particles, of which only the live ones move.
 * A particle's id is its index in the array that it was created from, wherever it is kept later.
 * A particle that is switched off keeps its state. */
#ifndef CACHEDUEL_PARTICLES_H
#define CACHEDUEL_PARTICLES_H

#include "variant.h"

struct cd_particle {
    float position[3];
    float velocity[3];
};

/* What a frame does to every live particle. */
struct cd_particle_step {
    float gust[3]; /* added to the velocity */
    float dt;
};

struct cd_particles_operations {
    /* NULL if out of memory. */
    void *(*create)(const struct cd_allocator *allocator, const struct cd_particle *particles,
                    const bool *live, size_t count);
    /* Switching a particle to the state that it is in does nothing. Ids may repeat. */
    void (*switch_off)(void *state, const uint32_t *ids, size_t count);
    void (*switch_on)(void *state, const uint32_t *ids, size_t count);
    /* Applies cd_particle_advance to every live particle. */
    void (*advance)(void *state, struct cd_particle_step step);
    void (*export_all)(const void *state, struct cd_particle *by_id, bool *live_by_id);
    void (*destroy)(void *state);
};

static inline void cd_particle_advance(struct cd_particle *particle, struct cd_particle_step step) {
    for (int axis = 0; axis < 3; axis++) {
        particle->velocity[axis] += step.gust[axis];
        particle->position[axis] += particle->velocity[axis] * step.dt;
    }
}

#endif
