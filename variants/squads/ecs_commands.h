/* A command buffer: structural changes that are recorded during queries and played back after. */
#ifndef CACHEDUEL_SQUADS_ECS_COMMANDS_H
#define CACHEDUEL_SQUADS_ECS_COMMANDS_H

#include "ecs.h"

/* Valid and empty with only `ecs` set. */
struct ecs_commands {
    struct ecs *ecs;
    char *bytes;
    size_t length, capacity;
    bool out_of_memory; /* reported at playback, so that recording needs no checks */
};

/* Stands for the entity of the latest spawn or instantiation in the buffer. */
#define ECS_LATEST ((struct ecs_entity){UINT32_MAX, 0})

void ecs_defer_spawn(struct ecs_commands *commands, ecs_mask mask);
void ecs_defer_instantiate(struct ecs_commands *commands, struct ecs_entity prefab);
/* Adds the component if it is absent. `value` is NULL for a tag, and a buffer cannot be given. */
void ecs_defer_set(struct ecs_commands *commands, struct ecs_entity entity, unsigned component,
                   const void *value);
void ecs_defer_remove(struct ecs_commands *commands, struct ecs_entity entity, unsigned component);
void ecs_defer_destroy(struct ecs_commands *commands, struct ecs_entity entity);

/* In order, skipping commands for entities that are gone, and empties the buffer. False if memory
 * ran out here or while recording. */
bool ecs_play_back(struct ecs_commands *commands);
void ecs_commands_release(const struct ecs_commands *commands);

#endif
