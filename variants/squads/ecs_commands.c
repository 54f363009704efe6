#include "ecs_commands.h"

enum kind { SPAWN, INSTANTIATE, SET, REMOVE, DESTROY };

/* A value of `value_bytes` follows it, padded to keep the next one aligned. */
struct command {
    struct ecs_entity entity;
    uint32_t subject; /* a mask to spawn, or a component */
    uint16_t value_bytes;
    uint16_t kind;
};

static size_t bytes_of(const struct command *command) {
    return sizeof *command + ((size_t)command->value_bytes + 3) / 4 * 4;
}

static void add_command(struct ecs_commands *commands, struct command command, const void *value) {
    char *bytes = cd_reserve(commands->ecs->allocator, commands->bytes, &commands->capacity,
                             commands->length + bytes_of(&command), 1, sizeof command);
    if (!bytes) {
        commands->out_of_memory = true;
        return;
    }
    memcpy(bytes + commands->length, &command, sizeof command);
    if (value) {
        ecs_copy_value(bytes + commands->length + sizeof command, value, command.value_bytes);
    }
    commands->bytes = bytes;
    commands->length += bytes_of(&command);
}

void ecs_defer_spawn(struct ecs_commands *commands, ecs_mask mask) {
    add_command(commands, (struct command){.kind = SPAWN, .subject = mask}, NULL);
}

void ecs_defer_instantiate(struct ecs_commands *commands, struct ecs_entity prefab) {
    add_command(commands, (struct command){.kind = INSTANTIATE, .entity = prefab}, NULL);
}

void ecs_defer_set(struct ecs_commands *commands, struct ecs_entity entity, unsigned component,
                   const void *value) {
    uint16_t size = value ? (uint16_t)commands->ecs->types[component].size : 0;
    add_command(commands, (struct command){entity, component, size, SET}, value);
}

void ecs_defer_remove(struct ecs_commands *commands, struct ecs_entity entity, unsigned component) {
    add_command(commands, (struct command){entity, component, 0, REMOVE}, NULL);
}

void ecs_defer_destroy(struct ecs_commands *commands, struct ecs_entity entity) {
    add_command(commands, (struct command){.kind = DESTROY, .entity = entity}, NULL);
}

static bool play(struct ecs *ecs, const struct command *command, struct ecs_entity *latest) {
    if (command->kind == SPAWN) {
        return ecs_spawn(ecs, command->subject, latest);
    }
    struct ecs_entity entity =
        command->entity.index == ECS_LATEST.index ? *latest : command->entity;
    if (!ecs_is_alive(ecs, entity)) {
        if (command->kind == INSTANTIATE) {
            *latest = (struct ecs_entity){0};
        }
        return true;
    }
    switch (command->kind) {
    case INSTANTIATE:
        return ecs_instantiate(ecs, entity, latest);
    case SET:
        if (!ecs_change(ecs, entity, ECS_BIT(command->subject), 0)) {
            return false;
        }
        ecs_copy_value(ecs_write(ecs, entity, command->subject), command + 1, command->value_bytes);
        return true;
    case REMOVE:
        return ecs_change(ecs, entity, 0, ECS_BIT(command->subject));
    default:
        ecs_destroy(ecs, entity);
        return true;
    }
}

bool ecs_play_back(struct ecs_commands *commands) {
    struct ecs_entity latest = {0};
    bool complete = !commands->out_of_memory;
    for (size_t at = 0; complete && at < commands->length;) {
        const struct command *command = (const struct command *)(commands->bytes + at);
        complete = play(commands->ecs, command, &latest);
        at += bytes_of(command);
    }
    commands->length = 0;
    commands->out_of_memory = false;
    return complete;
}

void ecs_commands_release(const struct ecs_commands *commands) {
    cd_release(commands->ecs->allocator, commands->bytes, commands->capacity, 1);
}
