/* Entities as an array for each field, and the way between that and whole entities. Once inlined,
 * a load of a field that goes unused is gone. */
#ifndef CACHEDUEL_ENTITIES_FIELDS_H
#define CACHEDUEL_ENTITIES_FIELDS_H

#include "entities.h"

enum field {
    GOAL_X,
    GOAL_Y,
    PATIENCE,
    RESTLESSNESS,
    X,
    Y,
    VELOCITY_X,
    VELOCITY_Y,
    SCREEN_X,
    SCREEN_Y,
    SCALE,
    PHASE,
    FIELD_COUNT
};

static inline struct cd_entity load_entity(float *const fields[], size_t i) {
    return (struct cd_entity){
        {fields[GOAL_X][i], fields[GOAL_Y][i], fields[PATIENCE][i], fields[RESTLESSNESS][i]},
        {fields[X][i], fields[Y][i], fields[VELOCITY_X][i], fields[VELOCITY_Y][i]},
        {fields[SCREEN_X][i], fields[SCREEN_Y][i], fields[SCALE][i], fields[PHASE][i]},
    };
}

static inline void store_entity(float *const fields[], size_t i, const struct cd_entity *entity) {
    fields[GOAL_X][i] = entity->ai.goal_x;
    fields[GOAL_Y][i] = entity->ai.goal_y;
    fields[PATIENCE][i] = entity->ai.patience;
    fields[RESTLESSNESS][i] = entity->ai.restlessness;
    fields[X][i] = entity->physics.x;
    fields[Y][i] = entity->physics.y;
    fields[VELOCITY_X][i] = entity->physics.velocity_x;
    fields[VELOCITY_Y][i] = entity->physics.velocity_y;
    fields[SCREEN_X][i] = entity->render.screen_x;
    fields[SCREEN_Y][i] = entity->render.screen_y;
    fields[SCALE][i] = entity->render.scale;
    fields[PHASE][i] = entity->render.phase;
}

#endif
