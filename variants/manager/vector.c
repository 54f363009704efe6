/* A plain array: append, search from the front, erase by shifting.
 *
 *   objects: [object][object][object] ...   in order of arrival
 *
 * Nothing iterates faster or takes less code. Every other operation is linear, inserting too since
 * it must rule out a duplicate, so it loses beyond a few dozen objects. */
#include "manager.h"

struct manager {
    const struct cd_allocator *allocator;
    struct cd_object *objects;
    size_t count, capacity;
};

static struct cd_object *lookup(const struct manager *manager, uint64_t id) {
    for (size_t i = 0; i < manager->count; i++) {
        if (manager->objects[i].id == id) {
            return &manager->objects[i];
        }
    }
    return NULL;
}

static bool append(struct manager *manager, const struct cd_object *objects, size_t count) {
    struct cd_object *grown = cd_reserve(manager->allocator, manager->objects, &manager->capacity,
                                         manager->count + count, sizeof *grown, CD_CACHE_LINE);
    if (!grown) {
        return false;
    }
    manager->objects = grown;
    for (size_t i = 0; i < count; i++) {
        grown[manager->count++] = objects[i];
    }
    return true;
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, const struct cd_manager_setup *setup) {
    struct manager *manager = cd_allocate(allocator, 1, sizeof *manager);
    if (!manager) {
        return NULL;
    }
    *manager = (struct manager){.allocator = allocator};
    if (!append(manager, setup->objects, setup->count)) {
        destroy(manager);
        return NULL;
    }
    return manager;
}

static void iterate(void *state) {
    struct manager *manager = state;
    for (size_t i = 0; i < manager->count; i++) {
        cd_object_update(&manager->objects[i]);
    }
}

static void find(const void *state, const uint64_t *keys, size_t count, uint64_t *tags) {
    for (size_t i = 0; i < count; i++) {
        tags[i] = cd_tag_of(lookup(state, keys[i]));
    }
}

static void find_dependent(const void *state, const uint64_t *links, size_t count, uint64_t *tags) {
    uint64_t tag = 0;
    for (size_t i = 0; i < count; i++) {
        tags[i] = tag = cd_tag_of(lookup(state, links[i] ^ tag));
    }
}

static uint64_t find_single(const void *state, uint64_t key) {
    return cd_tag_of(lookup(state, key));
}

static bool insert(void *state, const struct cd_object *objects, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!lookup(state, objects[i].id) && !append(state, &objects[i], 1)) {
            return false;
        }
    }
    return true;
}

static void erase(void *state, const uint64_t *keys, size_t count) {
    struct manager *manager = state;
    for (size_t i = 0; i < count; i++) {
        struct cd_object *object = lookup(manager, keys[i]);
        if (object) {
            size_t behind = --manager->count - (size_t)(object - manager->objects);
            memmove(object, object + 1, behind * sizeof *object);
        }
    }
}

static size_t export_all(const void *state, struct cd_object *objects) {
    const struct manager *manager = state;
    memcpy(objects, manager->objects, manager->count * sizeof *objects);
    return manager->count;
}

static void destroy(void *state) {
    struct manager *manager = state;
    cd_release(manager->allocator, manager->objects, manager->capacity, sizeof *manager->objects);
    cd_release(manager->allocator, manager, 1, sizeof *manager);
}

static const struct cd_manager_operations operations = {
    .create = create,
    .iterate = iterate,
    .find = find,
    .find_dependent = find_dependent,
    .insert = insert,
    .erase = erase,
    .export_all = export_all,
    .destroy = destroy,
    .find_single = find_single,
};

CD_VARIANT(manager, vector, operations, .kind = CD_TEXTBOOK,
           .summary = "append, linear search, erase by shifting",
           .loses = "Finds and erases, which search the whole array",
           .phrase = "an array, searched in order");
