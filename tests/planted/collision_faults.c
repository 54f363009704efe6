/* Variants of `collision` that give wrong answers on purpose. */
#define cd_variant_collision_grid_sorted original_of_collision_faults
#include "collision/grid_sorted.c" // NOLINT(bugprone-suspicious-include)

#include "collision_planted.h"

#include <math.h>

static bool includes_radius(void *state, const struct cd_point *points, size_t count,
                            struct cd_pairs *pairs) {
    struct index wider = *(const struct index *)state;
    wider.radius = nextafterf(wider.radius, INFINITY);
    return find_pairs(&wider, points, count, pairs);
}
PLANT(includes_radius);

static bool repeats_a_pair(void *state, const struct cd_point *points, size_t count,
                           struct cd_pairs *pairs) {
    find_pairs(state, points, count, pairs);
    if (pairs->count > 0 && pairs->capacity > 0) {
        cd_add_pair(pairs, pairs->items[0].b, pairs->items[0].a);
    }
    return true;
}
PLANT(repeats_a_pair);

static bool ignores_capacity(void *state, const struct cd_point *points, size_t count,
                             struct cd_pairs *pairs) {
    pairs->capacity++;
    find_pairs(state, points, count, pairs);
    pairs->capacity--;
    return true;
}
PLANT(ignores_capacity);

/* Only where the reference is too slow to say so. */
static bool wrong_when_large(void *state, const struct cd_point *points, size_t count,
                             struct cd_pairs *pairs) {
    find_pairs(state, points, count, pairs);
    pairs->count -= count > 10000;
    return true;
}
PLANT(wrong_when_large);
