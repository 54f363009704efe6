/* A sparse set: the values of one component, packed, and the way between them and their entities.
 */
#ifndef CACHEDUEL_SQUADS_COMPONENT_SET_H
#define CACHEDUEL_SQUADS_COMPONENT_SET_H

#include "variant.h"

/* Valid and empty with only `size` set, which is 0 for a tag. */
struct component_set {
    size_t size;
    uint32_t *index_of; /* by entity; meaningful for members only */
    uint32_t *entities;
    char *values;
    size_t count;
    size_t index_capacity, entity_capacity, value_capacity;
};

static inline void *set_value(const struct component_set *set, uint32_t entity) {
    return set->values + set->index_of[entity] * set->size;
}

static inline bool set_has(const struct component_set *set, uint32_t entity) {
    return entity < set->index_capacity && set->index_of[entity] < set->count &&
           set->entities[set->index_of[entity]] == entity;
}

static inline bool set_add(struct component_set *set, const struct cd_allocator *allocator,
                           uint32_t entity, const void *value) {
    size_t known = set->index_capacity;
    uint32_t *index_of = cd_reserve(allocator, set->index_of, &set->index_capacity,
                                    (size_t)entity + 1, sizeof *index_of, 16);
    if (!index_of) {
        return false;
    }
    set->index_of = index_of;
    if (known < set->index_capacity) {
        memset(index_of + known, 0, (set->index_capacity - known) * sizeof *index_of);
    }
    uint32_t *entities = cd_reserve(allocator, set->entities, &set->entity_capacity, set->count + 1,
                                    sizeof *entities, 16);
    if (!entities) {
        return false;
    }
    set->entities = entities;
    if (value) {
        char *values =
            cd_reserve(allocator, set->values, &set->value_capacity, set->count + 1, set->size, 16);
        if (!values) {
            return false;
        }
        set->values = values;
        memcpy(values + set->count * set->size, value, set->size);
    }
    entities[set->count] = entity;
    index_of[entity] = (uint32_t)set->count++;
    return true;
}

/* The last member fills the hole. */
static inline void set_remove(struct component_set *set, uint32_t entity) {
    uint32_t hole = set->index_of[entity];
    uint32_t last = set->entities[--set->count];
    if (set->size) {
        memmove(set_value(set, entity), set_value(set, last), set->size);
    }
    set->entities[hole] = last;
    set->index_of[last] = hole;
}

static inline void set_release(const struct component_set *set,
                               const struct cd_allocator *allocator) {
    cd_release(allocator, set->index_of, set->index_capacity, sizeof *set->index_of);
    cd_release(allocator, set->entities, set->entity_capacity, sizeof *set->entities);
    cd_release(allocator, set->values, set->value_capacity, set->size);
}

#endif
