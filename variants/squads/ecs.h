/* A small archetype ECS, which knows nothing of squads.
 *
 * Entities with the same set of components share an archetype, which keeps them packed in 16 KiB
 * chunks, a column for each component. Spawning, destroying, adding and removing move entities, so
 * they invalidate pointers and cursors; during a query, put them in a command buffer.
 * Threads may read and write components at once, as long as each value has one writer. */
#ifndef CACHEDUEL_SQUADS_ECS_H
#define CACHEDUEL_SQUADS_ECS_H

#include "variant.h"

#include <stdatomic.h>

enum {
    ECS_CHUNK_BYTES = 16384,
    ECS_MOST_COMPONENTS = 14,
    ECS_PREFAB = 0, /* a built-in tag: only a query that asks for it sees such entities */
};

typedef uint32_t ecs_mask;
#define ECS_BIT(component) ((ecs_mask)1 << (component))

struct ecs_entity {
    uint32_t index, generation; /* generation 0 is never alive */
};

/* A tag has size 0. All of an entity's components must fit a chunk together. */
struct ecs_type {
    uint32_t size;
    uint32_t element_size; /* above 0 for a dynamic buffer, whose size is an ECS_BUFFER_SIZE */
};

/* The first elements lie in the chunk, behind this header. When they outgrow that, all move out. */
struct ecs_buffer {
    void *spilled;
    uint32_t length, spilled_capacity;
    uint32_t settled; /* a change lowers this to its index, and a system may raise it again */
};

#define ECS_BUFFER_SIZE(element_size, inline_count)                                                \
    (sizeof(struct ecs_buffer) + ((element_size) * (inline_count) + 7) / 8 * 8)

/* Its columns follow, each on a cache line boundary, first that of the entities. */
struct ecs_chunk {
    _Alignas(CD_CACHE_LINE) uint16_t offsets[ECS_MOST_COMPONENTS]; /* here, to save lookups a hop */
    uint32_t count;
    struct ecs_archetype *archetype;
    _Atomic uint32_t versions[ECS_MOST_COMPONENTS]; /* when each column was last written */
};

struct ecs_archetype {
    struct ecs_archetype *next;
    ecs_mask mask;
    ecs_mask sized;    /* the components that are not tags */
    uint32_t capacity; /* of a chunk */
    uint16_t offsets[ECS_MOST_COMPONENTS];
    struct ecs_chunk **chunks; /* all are full but the last, and none is empty */
    size_t chunk_count, chunk_capacity;
    struct ecs_chunk *spare; /* so that an entity that comes and goes costs no allocation */
};

struct ecs_location {
    struct ecs_chunk *chunk; /* NULL while the index is unused */
    uint32_t row;            /* or the next unused index */
    uint32_t generation;
};

struct ecs {
    const struct cd_allocator *allocator;
    struct ecs_type types[ECS_MOST_COMPONENTS];
    ecs_mask buffers; /* the types that are dynamic buffers */
    struct ecs_archetype *archetypes;
    struct ecs_location *locations;
    size_t location_count, location_capacity;
    uint32_t first_unused;
    uint32_t version;
};

/* `types[ECS_PREFAB]` must be a tag. */
void ecs_start(struct ecs *ecs, const struct cd_allocator *allocator, const struct ecs_type *types,
               size_t count, uint32_t first_version);
void ecs_release(struct ecs *ecs);

/* Structural changes. New components are zero. False if out of memory, and then nothing changed. */
bool ecs_spawn(struct ecs *ecs, ecs_mask mask, struct ecs_entity *entity);
/* A copy without the prefab tag, whose buffers are empty. */
bool ecs_instantiate(struct ecs *ecs, struct ecs_entity prefab, struct ecs_entity *entity);
bool ecs_change(struct ecs *ecs, struct ecs_entity entity, ecs_mask added, ecs_mask removed);
void ecs_destroy(struct ecs *ecs, struct ecs_entity entity);

static inline bool ecs_is_alive(const struct ecs *ecs, struct ecs_entity entity) {
    return entity.generation != 0 && entity.index < ecs->location_count &&
           ecs->locations[entity.index].generation == entity.generation;
}

/* memcpy, with no call for the usual sizes. */
static inline void ecs_copy_value(void *to, const void *from, size_t size) {
    if (size == 8) {
        memcpy(to, from, 8);
    } else if (size == 4) {
        memcpy(to, from, 4);
    } else {
        memcpy(to, from, size);
    }
}

/* Columns of a chunk. Asking to write one counts as changing it. */
static inline struct ecs_entity *ecs_entities(const struct ecs_chunk *chunk) {
    return (struct ecs_entity *)(chunk + 1);
}

static inline const void *ecs_read_column(const struct ecs_chunk *chunk, unsigned component) {
    return (const char *)chunk + chunk->offsets[component];
}

static inline void *ecs_write_column(const struct ecs *ecs, struct ecs_chunk *chunk,
                                     unsigned component) {
    /* Tested first, so that threads which write to one chunk need not fight for its header. */
    if (atomic_load_explicit(&chunk->versions[component], memory_order_relaxed) != ecs->version) {
        atomic_store_explicit(&chunk->versions[component], ecs->version, memory_order_relaxed);
    }
    return (char *)chunk + chunk->offsets[component];
}

/* Components of a living entity. */
static inline bool ecs_has(const struct ecs *ecs, struct ecs_entity entity, unsigned component) {
    return ecs->locations[entity.index].chunk->archetype->mask & ECS_BIT(component);
}

static inline const void *ecs_read(const struct ecs *ecs, struct ecs_entity entity,
                                   unsigned component) {
    struct ecs_location at = ecs->locations[entity.index];
    return (const char *)ecs_read_column(at.chunk, component) +
           (size_t)at.row * ecs->types[component].size;
}

static inline void *ecs_write(const struct ecs *ecs, struct ecs_entity entity, unsigned component) {
    struct ecs_location at = ecs->locations[entity.index];
    return (char *)ecs_write_column(ecs, at.chunk, component) +
           (size_t)at.row * ecs->types[component].size;
}

/* Starts to fetch all that a structural change of this entity will touch. */
__attribute__((always_inline)) static inline void ecs_prefetch_row(const struct ecs *ecs,
                                                                   uint32_t index) {
    struct ecs_location at = ecs->locations[index];
    __builtin_prefetch(&ecs_entities(at.chunk)[at.row], 1);
    for (ecs_mask left = at.chunk->archetype->sized; left; left &= left - 1) {
        unsigned component = (unsigned)__builtin_ctz(left);
        __builtin_prefetch((const char *)ecs_read_column(at.chunk, component) +
                               (size_t)at.row * ecs->types[component].size,
                           1);
    }
}

/* Change versions. A system keeps what this returns when it ends, and asks about that next time. */
static inline uint32_t ecs_end_system(struct ecs *ecs) {
    return ecs->version++;
}

/* Right across the counter's wrapping, for a system that runs once in 2^31 versions. A column that
 * has rested for longer may look changed, which only costs time. */
static inline bool ecs_changed_since(const struct ecs_chunk *chunk, unsigned component,
                                     uint32_t version) {
    uint32_t age =
        atomic_load_explicit(&chunk->versions[component], memory_order_relaxed) - version;
    return age != 0 && age < UINT32_C(1) << 31;
}

/* Queries: for (struct ecs_query q = ecs_query(ecs, all, none); ecs_next_chunk(&q);) q.chunk... */
struct ecs_query {
    ecs_mask all, none;
    struct ecs_archetype *archetype, *unseen;
    struct ecs_chunk *chunk;
    size_t next_chunk;
};

static inline struct ecs_query ecs_query(const struct ecs *ecs, ecs_mask all, ecs_mask none) {
    return (struct ecs_query){
        .all = all, .none = none | (ECS_BIT(ECS_PREFAB) & ~all), .unseen = ecs->archetypes};
}

/* For those who share out an archetype's chunks themselves. */
static inline bool ecs_next_archetype(struct ecs_query *query) {
    while (query->unseen) {
        query->archetype = query->unseen;
        query->unseen = query->archetype->next;
        ecs_mask mask = query->archetype->mask;
        if ((mask & query->all) == query->all && !(mask & query->none) &&
            query->archetype->chunk_count > 0) {
            query->next_chunk = 0;
            return true;
        }
    }
    return false;
}

static inline bool ecs_next_chunk(struct ecs_query *query) {
    if ((!query->chunk || query->next_chunk == query->archetype->chunk_count) &&
        !ecs_next_archetype(query)) {
        return false;
    }
    query->chunk = query->archetype->chunks[query->next_chunk++];
    return true;
}

/* Dynamic buffers. */
static inline void *ecs_elements(const struct ecs_buffer *buffer) {
    return buffer->spilled ? buffer->spilled : (void *)(buffer + 1);
}

/* False if out of memory. */
bool ecs_append(const struct ecs *ecs, struct ecs_entity entity, unsigned component,
                const void *element);
/* Keeps the order of the others. */
void ecs_remove_at(const struct ecs *ecs, struct ecs_entity entity, unsigned component,
                   size_t index);

#endif
