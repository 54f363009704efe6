/* Rigid bodies whose contacts pair them at random, as in a solver's iterations.
 *
 *     cacheduel layout layout_random_access.c --n 100k */
#include <stdint.h>
#include <stdlib.h>

struct vec3 {
    float x, y, z;
};

struct body {
    uint64_t id;
    struct vec3 position;
    float orientation[4];
    struct vec3 velocity;
    float bounds[6];
    struct vec3 spin;
    uint32_t shape, layer;
    float inverse_mass;
    const void *owner;
    float friction;
    char name[24];
};

#define CD_STRUCT struct body
#include <cacheduel/layout.h>

CD_FILL(b, i) {
    b->velocity = (struct vec3){(float)(rand() % 9), (float)(rand() % 9), (float)(rand() % 9)};
    b->spin = (struct vec3){1, (float)(i % 4), 2};
    b->inverse_mass = 0.1f + (float)(i % 3) * 0.1f;
    b->friction = 0.25f;
}

static void exchange(float *a, float *b, float share_of_a, float share_of_b) {
    float difference = *a - *b;
    *a -= difference * share_of_a;
    *b += difference * share_of_b;
}

CD_PAIRS(solve, a, b, 2) {
    exchange(&a->velocity.x, &b->velocity.x, a->inverse_mass, b->inverse_mass);
    exchange(&a->velocity.y, &b->velocity.y, a->inverse_mass, b->inverse_mass);
    exchange(&a->velocity.z, &b->velocity.z, a->inverse_mass, b->inverse_mass);
    exchange(&a->spin.x, &b->spin.x, a->friction, b->friction);
    exchange(&a->spin.y, &b->spin.y, a->friction, b->friction);
    exchange(&a->spin.z, &b->spin.z, a->friction, b->friction);
}

CD_EACH(move, b) {
    b->position.x += b->velocity.x * 0.016f;
    b->position.y += b->velocity.y * 0.016f;
    b->position.z += b->velocity.z * 0.016f;
}
