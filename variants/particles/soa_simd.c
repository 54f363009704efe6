/* Live particles in front, with positions and velocities in arrays of their own.
 *
 *   positions:  [xyz][xyz][xyz] | [xyz][xyz]
 *   velocities: [xyz][xyz][xyz] | [xyz][xyz]
 *
 * All three axes get the same arithmetic, so the update treats each array as one run of floats and
 * needs no shuffle. Keeping x, y and z together lets a swap touch two cache lines and not six.
 * Like `sorted_active`, it loses when many particles are switched every frame. */
#include "particles.h"
#include "vectors.h"

/* How many switches ahead to fetch a particle; its slot number is fetched twice as far ahead. */
enum { LOOKAHEAD = 8 };

struct triple {
    float axis[3];
};

struct system {
    const struct cd_allocator *allocator;
    struct triple *positions;
    struct triple *velocities;
    uint32_t *id_at;
    uint32_t *slot_of;
    size_t count;
    size_t live_count;
    size_t stride; /* bytes from the positions to the velocities */
};

static struct cd_particle particle_at(const struct system *system, size_t slot) {
    struct cd_particle particle;
    memcpy(particle.position, &system->positions[slot], sizeof particle.position);
    memcpy(particle.velocity, &system->velocities[slot], sizeof particle.velocity);
    return particle;
}

static void store(const struct system *system, size_t slot, const struct cd_particle *particle) {
    memcpy(&system->positions[slot], particle->position, sizeof particle->position);
    memcpy(&system->velocities[slot], particle->velocity, sizeof particle->velocity);
}

static void swap_triples(struct triple *a, struct triple *b) {
    struct triple held = *a;
    *a = *b;
    *b = held;
}

static inline void swap_into(const struct system *system, size_t boundary, uint32_t id) {
    uint32_t slot = system->slot_of[id];
    uint32_t displaced = system->id_at[boundary];
    swap_triples(&system->positions[slot], &system->positions[boundary]);
    swap_triples(&system->velocities[slot], &system->velocities[boundary]);
    system->id_at[slot] = displaced;
    system->slot_of[displaced] = slot;
    system->id_at[boundary] = id;
    system->slot_of[id] = (uint32_t)boundary;
}

/* Forced inline: GCC drops calls to a function that does nothing but prefetch. */
__attribute__((always_inline)) static inline void
prefetch_switch(const struct system *system, const uint32_t *ids, size_t remaining) {
    if (remaining > (size_t)2 * LOOKAHEAD) {
        __builtin_prefetch(&system->slot_of[ids[(size_t)2 * LOOKAHEAD]], 1);
        uint32_t slot = system->slot_of[ids[LOOKAHEAD]];
        __builtin_prefetch(&system->positions[slot], 1);
        __builtin_prefetch(&system->velocities[slot], 1);
        __builtin_prefetch(&system->id_at[slot], 1);
    }
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, const struct cd_particle *particles,
                    const bool *live, size_t count) {
    struct system *system = cd_allocate(allocator, 1, sizeof *system);
    if (!system) {
        return NULL;
    }
    size_t stride = cd_staggered_stride(count * sizeof(struct triple));
    *system = (struct system){.allocator = allocator, .count = count, .stride = stride};
    system->positions = cd_allocate_aligned(allocator, 2, stride, CD_CACHE_LINE);
    system->id_at = cd_allocate(allocator, count, sizeof *system->id_at);
    system->slot_of = cd_allocate(allocator, count, sizeof *system->slot_of);
    if (!system->positions || !system->id_at || !system->slot_of) {
        destroy(system);
        return NULL;
    }
    system->velocities = (struct triple *)((float *)system->positions + stride / sizeof(float));
    size_t first_dead = count;
    for (uint32_t id = 0; id < count; id++) {
        size_t slot = live[id] ? system->live_count++ : --first_dead;
        store(system, slot, &particles[id]);
        system->id_at[slot] = id;
        system->slot_of[id] = (uint32_t)slot;
    }
    return system;
}

static void switch_off(void *state, const uint32_t *ids, size_t count) {
    struct system *system = state;
    for (size_t i = 0; i < count; i++) {
        prefetch_switch(system, &ids[i], count - i);
        if (system->slot_of[ids[i]] < system->live_count) {
            swap_into(system, --system->live_count, ids[i]);
        }
    }
}

static void switch_on(void *state, const uint32_t *ids, size_t count) {
    struct system *system = state;
    for (size_t i = 0; i < count; i++) {
        prefetch_switch(system, &ids[i], count - i);
        if (system->slot_of[ids[i]] >= system->live_count) {
            swap_into(system, system->live_count++, ids[i]);
        }
    }
}

static void advance_in_vectors(const struct system *system, size_t groups,
                               struct cd_particle_step step) {
    /* LANES particles fill three vectors, over which the gust repeats as xyzxyz... */
    floats gust[3];
    for (int part = 0; part < 3; part++) {
        ints axes;
        for (int lane = 0; lane < LANES; lane++) {
            axes[lane] = (part * LANES + lane) % 3;
        }
        const floats zero = {0};
        gust[part] = blend(axes == 0, step.gust[0] - zero,
                           blend(axes == 1, step.gust[1] - zero, step.gust[2] - zero));
    }
    floats *positions = (floats *)system->positions;
    floats *velocities = (floats *)system->velocities;
    for (size_t group = 0; group < groups; group++) {
        for (size_t part = 0; part < 3; part++) {
            size_t i = 3 * group + part;
            floats velocity = velocities[i] + gust[part];
            velocities[i] = velocity;
            positions[i] += velocity * step.dt;
        }
    }
}

static void advance(void *state, struct cd_particle_step step) {
    const struct system *system = state;
    size_t groups = system->live_count / LANES;
    if (groups > 0) {
        advance_in_vectors(system, groups, step);
    }
    /* In place: gathering each of these into a struct costs more than dozens of vectors do. */
    for (size_t slot = groups * LANES; slot < system->live_count; slot++) {
        float *position = system->positions[slot].axis;
        float *velocity = system->velocities[slot].axis;
        for (int axis = 0; axis < 3; axis++) {
            velocity[axis] += step.gust[axis];
            position[axis] += velocity[axis] * step.dt;
        }
    }
}

static void export_all(const void *state, struct cd_particle *by_id, bool *live_by_id) {
    const struct system *system = state;
    for (size_t slot = 0; slot < system->count; slot++) {
        by_id[system->id_at[slot]] = particle_at(system, slot);
        live_by_id[system->id_at[slot]] = slot < system->live_count;
    }
}

static void destroy(void *state) {
    struct system *system = state;
    cd_release(system->allocator, system->positions, 2, system->stride);
    cd_release(system->allocator, system->id_at, system->count, sizeof *system->id_at);
    cd_release(system->allocator, system->slot_of, system->count, sizeof *system->slot_of);
    cd_release(system->allocator, system, 1, sizeof *system);
}

static const struct cd_particles_operations operations = {
    .create = create,
    .switch_off = switch_off,
    .switch_on = switch_on,
    .advance = advance,
    .export_all = export_all,
    .destroy = destroy,
};

CD_VARIANT(particles, soa_simd, operations, .kind = CD_TUNED,
           .summary = "live particles in front, as two runs of floats, a vector at a time",
           .loses = "High churn: each switch swaps two particles",
           .phrase = "packed, by field, SIMD");
