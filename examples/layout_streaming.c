/* Sparks that are all moved, aged and measured in every frame: work that streams.
 *
 *     cacheduel layout layout_streaming.c --n 100k */
#include <stdint.h>
#include <stdlib.h>

struct vec3 {
    float x, y, z;
};

struct spark {
    struct vec3 position, velocity;
    float color[4];
    float age, lifetime, size, spin;
    uint32_t emitter, texture;
    const void *material;
};

#define CD_STRUCT struct spark
#include <cacheduel/layout.h>

#define STEP 0.016f

static uint32_t visible; /* a global is compared between layouts too */

CD_FILL(s, i) {
    s->position = (struct vec3){(float)(rand() % 200 - 100), 0, (float)(rand() % 200 - 100)};
    s->velocity = (struct vec3){(float)(i % 3) - 1, 4, (float)(i % 5) - 2};
    s->lifetime = 1 + (float)(i % 7);
}

CD_EACH(move, s) {
    s->position.x += s->velocity.x * STEP;
    s->position.y += s->velocity.y * STEP;
    s->position.z += s->velocity.z * STEP;
}

CD_EACH(grow, s) {
    float age = s->age + STEP;
    s->age = age < s->lifetime ? age : 0;
    s->size = 1 + age;
}

CD_EACH(cull, s) {
    visible += s->position.x * s->position.x + s->position.z * s->position.z < 2500;
}
