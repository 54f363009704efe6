/* The contract of `entities`: three components for each entity, and a pass over each.
 * An entity's id is its index in the array that it was created from. */
#ifndef CACHEDUEL_ENTITIES_H
#define CACHEDUEL_ENTITIES_H

#include "variant.h"

struct cd_ai {
    float goal_x, goal_y;
    float patience;     /* runs down from 1; at 0 the entity turns to its next goal */
    float restlessness; /* patience lost per second */
};

struct cd_physics {
    float x, y;
    float velocity_x, velocity_y;
};

struct cd_render {
    float screen_x, screen_y;
    float scale;
    float phase; /* of the animation, 0 to 1 */
};

struct cd_entity {
    struct cd_ai ai;
    struct cd_physics physics;
    struct cd_render render;
};

struct cd_camera {
    float x, y;
};

struct cd_entities_operations {
    /* NULL if out of memory. */
    void *(*create)(const struct cd_allocator *allocator, const struct cd_entity *entities,
                    size_t count);
    /* The passes of a frame, in order. Each applies the function below to every entity. */
    void (*think)(void *state, float dt);
    void (*move)(void *state, float dt);
    void (*draw)(void *state, float dt, struct cd_camera camera);
    /* Copies out the three components of each entity in `ids`, which may repeat. */
    void (*look_up)(const void *state, const uint32_t *ids, size_t count, struct cd_entity *found);
    void (*destroy)(void *state);
};

#define CD_ENTITY_DRAG 0.875f

/* Patrols the corners of a square around the origin. */
static inline void cd_entity_think(struct cd_ai *ai, float dt) {
    ai->patience -= ai->restlessness * dt;
    if (ai->patience <= 0.0f) {
        float goal_x = ai->goal_x;
        ai->goal_x = -ai->goal_y;
        ai->goal_y = goal_x;
        ai->patience = 1.0f;
    }
}

static inline void cd_entity_move(struct cd_physics *__restrict body, const struct cd_ai *ai,
                                  float dt) {
    body->velocity_x = body->velocity_x * CD_ENTITY_DRAG + (ai->goal_x - body->x) * dt;
    body->velocity_y = body->velocity_y * CD_ENTITY_DRAG + (ai->goal_y - body->y) * dt;
    body->x += body->velocity_x * dt;
    body->y += body->velocity_y * dt;
}

static inline void cd_entity_draw(struct cd_render *__restrict sprite,
                                  const struct cd_physics *body, float dt,
                                  struct cd_camera camera) {
    float phase = sprite->phase + dt;
    sprite->screen_x = (body->x - camera.x) * sprite->scale;
    sprite->screen_y = (body->y - camera.y) * sprite->scale;
    sprite->phase = phase - (float)(int32_t)phase;
}

#endif
