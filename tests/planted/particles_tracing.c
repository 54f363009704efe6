/* Right answers, by means that the tracing cannot wholly follow. */
#include "particles/particles.h"

#include <stdlib.h>

extern const struct cd_variant cd_variant_particles_flag_skip;

static const struct cd_particles_operations *real(void) {
    return cd_variant_particles_flag_skip.operations;
}

static int compare_ids(const void *left, const void *right) {
    return (int)(*(const uint32_t *)left - *(const uint32_t *)right);
}

static void *create(const struct cd_allocator *allocator, const struct cd_particle *particles,
                    const bool *live, size_t count) {
    return real()->create(allocator, particles, live, count);
}

/* With qsort, in memory from malloc. */
static void switch_off(void *state, const uint32_t *ids, size_t count) {
    uint32_t *sorted = malloc((count + 1) * sizeof *sorted);
    if (!sorted) {
        abort();
    }
    qsort(memcpy(sorted, ids, count * sizeof *ids), count, sizeof *ids, compare_ids);
    real()->switch_off(state, sorted, count);
    free(sorted);
}

static void switch_on(void *state, const uint32_t *ids, size_t count) {
    real()->switch_on(state, ids, count);
}

static void advance(void *state, struct cd_particle_step step) {
    real()->advance(state, step);
}

static void export_all(const void *state, struct cd_particle *by_id, bool *live_by_id) {
    real()->export_all(state, by_id, live_by_id);
}

static void destroy(void *state) {
    real()->destroy(state);
}

static const struct cd_particles_operations operations = {create,  switch_off, switch_on,
                                                          advance, export_all, destroy};

CD_VARIANT(particles, sorts_aside, operations, .kind = CD_USER, .summary = "uses qsort and malloc");
