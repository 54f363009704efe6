/* A packed array of pointers to objects, and a hash table from id to index and object.
 *
 *   objects: [*][*][*] | [spare*][spare*]    each -> {object}
 *   table:   id -> {next*, id, index, object*}
 *
 * Erasing moves the last pointer into the hole, so iteration meets no gaps and objects never move.
 * It loses to inline storage, since every object is still a hop away, wherever the heap put it. */
#include "chains.h"

enum { SPARES_ALWAYS_KEPT = 64 };

struct node {
    struct link link;
    size_t index;
    struct cd_object *object;
};

struct manager {
    const struct cd_allocator *allocator;
    struct chains chains; /* its count is the number of live objects */
    struct cd_object **objects;
    size_t made; /* live objects and spares */
    size_t capacity;
};

static const struct cd_object *lookup(const struct manager *manager, uint64_t id) {
    const struct node *node = chains_find(&manager->chains, id);
    return node ? node->object : NULL;
}

static bool ensure_spare(struct manager *manager) {
    if (manager->made > manager->chains.count) {
        return true;
    }
    struct cd_object **objects =
        cd_reserve(manager->allocator, manager->objects, &manager->capacity, manager->made + 1,
                   sizeof(struct cd_object *), sizeof(struct cd_object *));
    if (!objects) {
        return false;
    }
    manager->objects = objects;
    objects[manager->made] = cd_allocate(manager->allocator, 1, sizeof(struct cd_object));
    if (!objects[manager->made]) {
        return false;
    }
    manager->made++;
    return true;
}

static void trim_to(struct manager *manager, size_t kept) {
    while (manager->made > kept) {
        cd_release(manager->allocator, manager->objects[--manager->made], 1,
                   sizeof(struct cd_object));
    }
}

static bool insert(void *state, const struct cd_object *objects, size_t count);
static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, const struct cd_manager_setup *setup) {
    struct manager *manager = cd_allocate(allocator, 1, sizeof *manager);
    if (!manager) {
        return NULL;
    }
    *manager = (struct manager){.allocator = allocator};
    if (!insert(manager, setup->objects, setup->count)) {
        destroy(manager);
        return NULL;
    }
    return manager;
}

static void iterate(void *state) {
    struct manager *manager = state;
    for (size_t i = 0; i < manager->chains.count; i++) {
        cd_object_update(manager->objects[i]);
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
    struct manager *manager = state;
    if (!chains_reserve(&manager->chains, manager->allocator, manager->chains.count + count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (lookup(manager, objects[i].id)) {
            continue;
        }
        struct node *node =
            ensure_spare(manager) ? cd_allocate(manager->allocator, 1, sizeof *node) : NULL;
        if (!node) {
            return false;
        }
        size_t index = manager->chains.count;
        *node = (struct node){
            .link.id = objects[i].id, .index = index, .object = manager->objects[index]};
        *node->object = objects[i];
        chains_add(&manager->chains, &node->link);
    }
    return true;
}

static void erase(void *state, const uint64_t *keys, size_t count) {
    struct manager *manager = state;
    for (size_t i = 0; i < count; i++) {
        struct node *node = chains_remove(&manager->chains, keys[i]);
        if (!node) {
            continue;
        }
        size_t last = manager->chains.count;
        if (node->index != last) {
            struct node *moved = chains_find(&manager->chains, manager->objects[last]->id);
            moved->index = node->index;
            manager->objects[node->index] = moved->object;
            manager->objects[last] = node->object;
        }
        cd_release(manager->allocator, node, 1, sizeof *node);
    }
    trim_to(manager, 2 * manager->chains.count + SPARES_ALWAYS_KEPT);
}

static size_t export_all(const void *state, struct cd_object *objects) {
    const struct manager *manager = state;
    for (size_t i = 0; i < manager->chains.count; i++) {
        objects[i] = *manager->objects[i];
    }
    return manager->chains.count;
}

static void destroy(void *state) {
    struct manager *manager = state;
    trim_to(manager, 0);
    chains_destroy(&manager->chains, manager->allocator, sizeof(struct node));
    cd_release(manager->allocator, manager->objects, manager->capacity, sizeof(struct cd_object *));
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

CD_VARIANT(manager, packed_map, operations, .kind = CD_TEXTBOOK,
           .summary = "a packed array of pointers, and a hash table from id to index and object",
           .loses = "Iteration, which follows a pointer to every object",
           .phrase = "packed pointers and a hash table");
