#include "ecs.h"

#define NO_INDEX UINT32_MAX

/* The lowest component in a mask, which it takes out. */
static unsigned take_component(ecs_mask *mask) {
    unsigned component = (unsigned)__builtin_ctz(*mask);
    *mask &= *mask - 1;
    return component;
}

static size_t whole_lines(size_t bytes) {
    return (bytes + CD_CACHE_LINE - 1) / CD_CACHE_LINE * CD_CACHE_LINE;
}

static void *value_at(const struct ecs *ecs, struct ecs_location at, unsigned component) {
    return (char *)at.chunk + at.chunk->offsets[component] +
           (size_t)at.row * ecs->types[component].size;
}

static void lay_out(const struct ecs *ecs, struct ecs_archetype *archetype) {
    size_t row_bytes = sizeof(struct ecs_entity);
    size_t room = ECS_CHUNK_BYTES - sizeof(struct ecs_chunk) - CD_CACHE_LINE;
    for (ecs_mask left = archetype->mask; left;) {
        unsigned component = take_component(&left);
        if (ecs->types[component].size > 0) {
            archetype->sized |= ECS_BIT(component);
            row_bytes += ecs->types[component].size;
            room -= CD_CACHE_LINE;
        }
    }
    size_t capacity = room / row_bytes;
    size_t offset = sizeof(struct ecs_chunk) + whole_lines(capacity * sizeof(struct ecs_entity));
    for (ecs_mask left = archetype->sized; left;) {
        unsigned component = take_component(&left);
        archetype->offsets[component] = (uint16_t)offset;
        offset += whole_lines(capacity * ecs->types[component].size);
    }
    archetype->capacity = (uint32_t)capacity;
}

/* A linear search, which suits the few dozen archetypes of a small game. */
static struct ecs_archetype *archetype_for(struct ecs *ecs, ecs_mask mask) {
    struct ecs_archetype **place = &ecs->archetypes;
    while (*place && (*place)->mask != mask) {
        place = &(*place)->next;
    }
    if (!*place) {
        *place = cd_allocate(ecs->allocator, 1, sizeof **place);
        if (*place) {
            **place = (struct ecs_archetype){.mask = mask};
            lay_out(ecs, *place);
        }
    }
    return *place;
}

static struct ecs_chunk *add_chunk(const struct ecs *ecs, struct ecs_archetype *archetype) {
    struct ecs_chunk **chunks =
        cd_reserve(ecs->allocator, archetype->chunks, &archetype->chunk_capacity,
                   archetype->chunk_count + 1, sizeof(struct ecs_chunk *), 16);
    if (!chunks) {
        return NULL;
    }
    archetype->chunks = chunks;
    struct ecs_chunk *chunk =
        archetype->spare ? archetype->spare
                         : cd_allocate_aligned(ecs->allocator, 1, ECS_CHUNK_BYTES, CD_CACHE_LINE);
    if (chunk) {
        memcpy(chunk->offsets, archetype->offsets, sizeof chunk->offsets);
        chunk->count = 0;
        chunk->archetype = archetype;
        archetype->spare = NULL;
        chunks[archetype->chunk_count++] = chunk;
    }
    return chunk;
}

/* Gives a row to an entity. Each value comes from `source` if that has it, and is zero otherwise.
 */
static inline void fill_row(const struct ecs *ecs, struct ecs_location at, struct ecs_entity entity,
                            struct ecs_location source, ecs_mask copied) {
    const uint32_t version = ecs->version;
    for (ecs_mask left = at.chunk->archetype->sized; left;) {
        unsigned component = take_component(&left);
        size_t size = ecs->types[component].size;
        void *value = value_at(ecs, at, component);
        if (copied & ECS_BIT(component)) {
            ecs_copy_value(value, value_at(ecs, source, component), size);
        } else if (size == sizeof(uint64_t)) {
            memset(value, 0, sizeof(uint64_t)); /* with no call */
        } else {
            memset(value, 0, size);
        }
        atomic_store_explicit(&at.chunk->versions[component], version, memory_order_relaxed);
    }
    ecs_entities(at.chunk)[at.row] = entity;
    ecs->locations[entity.index] = (struct ecs_location){at.chunk, at.row, entity.generation};
}

/* Its chunk is NULL if out of memory. */
static struct ecs_location add_row(struct ecs *ecs, ecs_mask mask) {
    struct ecs_archetype *archetype = archetype_for(ecs, mask);
    if (!archetype) {
        return (struct ecs_location){0};
    }
    struct ecs_chunk *chunk =
        archetype->chunk_count ? archetype->chunks[archetype->chunk_count - 1] : NULL;
    if (!chunk || chunk->count == archetype->capacity) {
        chunk = add_chunk(ecs, archetype);
    }
    return (struct ecs_location){chunk, chunk ? chunk->count++ : 0, 0};
}

/* The archetype's last entity fills the hole. */
static void remove_row(const struct ecs *ecs, struct ecs_location hole) {
    struct ecs_archetype *archetype = hole.chunk->archetype;
    struct ecs_chunk *last_chunk = archetype->chunks[archetype->chunk_count - 1];
    struct ecs_location last = {last_chunk, --last_chunk->count, 0};
    if (last.chunk != hole.chunk || last.row != hole.row) {
        fill_row(ecs, hole, ecs_entities(last.chunk)[last.row], last, archetype->sized);
    }
    if (last_chunk->count == 0) {
        cd_release(ecs->allocator, archetype->spare, 1, ECS_CHUNK_BYTES);
        archetype->spare = last_chunk;
        archetype->chunk_count--;
    }
}

static void release_buffers(const struct ecs *ecs, struct ecs_location at, ecs_mask mask) {
    for (ecs_mask left = mask & at.chunk->archetype->mask & ecs->buffers; left;) {
        unsigned component = take_component(&left);
        const struct ecs_buffer *buffer = value_at(ecs, at, component);
        cd_release(ecs->allocator, buffer->spilled, buffer->spilled_capacity,
                   ecs->types[component].element_size);
    }
}

void ecs_start(struct ecs *ecs, const struct cd_allocator *allocator, const struct ecs_type *types,
               size_t count, uint32_t first_version) {
    *ecs = (struct ecs){.allocator = allocator, .first_unused = NO_INDEX, .version = first_version};
    for (unsigned component = 0; component < count; component++) {
        ecs->types[component] = types[component];
        ecs->buffers |= types[component].element_size ? ECS_BIT(component) : 0;
    }
}

void ecs_release(struct ecs *ecs) {
    while (ecs->archetypes) {
        struct ecs_archetype *archetype = ecs->archetypes;
        for (size_t i = 0; i < archetype->chunk_count; i++) {
            for (uint32_t row = 0; row < archetype->chunks[i]->count; row++) {
                release_buffers(ecs, (struct ecs_location){archetype->chunks[i], row, 0},
                                archetype->mask);
            }
            cd_release(ecs->allocator, archetype->chunks[i], 1, ECS_CHUNK_BYTES);
        }
        ecs->archetypes = archetype->next;
        cd_release(ecs->allocator, archetype->spare, 1, ECS_CHUNK_BYTES);
        cd_release(ecs->allocator, archetype->chunks, archetype->chunk_capacity,
                   sizeof(struct ecs_chunk *));
        cd_release(ecs->allocator, archetype, 1, sizeof *archetype);
    }
    cd_release(ecs->allocator, ecs->locations, ecs->location_capacity, sizeof *ecs->locations);
}

static bool spawn_from(struct ecs *ecs, ecs_mask mask, struct ecs_location source, ecs_mask copied,
                       struct ecs_entity *entity) {
    bool reuses = ecs->first_unused != NO_INDEX;
    struct ecs_location *locations =
        cd_reserve(ecs->allocator, ecs->locations, &ecs->location_capacity,
                   ecs->location_count + !reuses, sizeof *locations, sizeof *locations);
    if (!locations) {
        return false;
    }
    ecs->locations = locations;
    struct ecs_location at = add_row(ecs, mask);
    if (!at.chunk) {
        return false;
    }
    if (reuses) {
        *entity = (struct ecs_entity){ecs->first_unused, locations[ecs->first_unused].generation};
        ecs->first_unused = locations[entity->index].row;
    } else {
        *entity = (struct ecs_entity){(uint32_t)ecs->location_count++, 1};
    }
    fill_row(ecs, at, *entity, source, copied);
    return true;
}

bool ecs_spawn(struct ecs *ecs, ecs_mask mask, struct ecs_entity *entity) {
    return spawn_from(ecs, mask, (struct ecs_location){0}, 0, entity);
}

bool ecs_instantiate(struct ecs *ecs, struct ecs_entity prefab, struct ecs_entity *entity) {
    struct ecs_location source = ecs->locations[prefab.index];
    ecs_mask mask = source.chunk->archetype->mask & ~ECS_BIT(ECS_PREFAB);
    return spawn_from(ecs, mask, source, mask & ~ecs->buffers, entity);
}

bool ecs_change(struct ecs *ecs, struct ecs_entity entity, ecs_mask added, ecs_mask removed) {
    struct ecs_location old = ecs->locations[entity.index];
    ecs_mask old_mask = old.chunk->archetype->mask;
    ecs_mask mask = (old_mask | added) & ~removed;
    if (mask == old_mask) {
        return true;
    }
    struct ecs_location at = add_row(ecs, mask);
    if (!at.chunk) {
        return false;
    }
    release_buffers(ecs, old, removed);
    fill_row(ecs, at, entity, old, old_mask);
    remove_row(ecs, old);
    return true;
}

void ecs_destroy(struct ecs *ecs, struct ecs_entity entity) {
    struct ecs_location old = ecs->locations[entity.index];
    release_buffers(ecs, old, ecs->buffers);
    remove_row(ecs, old);
    ecs->locations[entity.index] =
        (struct ecs_location){NULL, ecs->first_unused, entity.generation + 1};
    /* An index whose generations have run out is retired, so no old handle comes alive. */
    if (entity.generation != UINT32_MAX) {
        ecs->first_unused = entity.index;
    }
}

static void unsettle(struct ecs_buffer *buffer, size_t index) {
    buffer->settled = index < buffer->settled ? (uint32_t)index : buffer->settled;
}

bool ecs_append(const struct ecs *ecs, struct ecs_entity entity, unsigned component,
                const void *element) {
    struct ecs_buffer *buffer = ecs_write(ecs, entity, component);
    size_t size = ecs->types[component].element_size;
    size_t capacity = buffer->spilled ? buffer->spilled_capacity
                                      : (ecs->types[component].size - sizeof *buffer) / size;
    if (buffer->length == capacity) {
        size_t larger = 2 * capacity + 4;
        void *spilled = cd_allocate(ecs->allocator, larger, size);
        if (!spilled) {
            return false;
        }
        memcpy(spilled, ecs_elements(buffer), capacity * size);
        cd_release(ecs->allocator, buffer->spilled, capacity, size);
        buffer->spilled = spilled;
        buffer->spilled_capacity = (uint32_t)larger;
    }
    unsettle(buffer, buffer->length);
    ecs_copy_value((char *)ecs_elements(buffer) + buffer->length++ * size, element, size);
    return true;
}

void ecs_remove_at(const struct ecs *ecs, struct ecs_entity entity, unsigned component,
                   size_t index) {
    struct ecs_buffer *buffer = ecs_write(ecs, entity, component);
    size_t size = ecs->types[component].element_size;
    char *element = (char *)ecs_elements(buffer) + index * size;
    memmove(element, element + size, (--buffer->length - index) * size);
    unsettle(buffer, index);
}
