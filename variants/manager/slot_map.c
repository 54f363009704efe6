/* Packed objects behind generational handles, which it issues itself.
 *
 *   handle:  generation << 32 | slot
 *   slots:   [generation, index][generation, next free] ...
 *   objects: [object][object] ...    erasing moves the last one in; `slot_of` leads back
 *
 * A lookup is two array reads with no hashing and no probing. That is an easier job than a map's,
 * and of no use when ids come from elsewhere, such as the network or a saved game. */
#include "manager.h"

enum { BATCH = 32 }; /* lookups in flight together */

#define NO_SLOT UINT32_MAX
#define RETIRED UINT32_MAX /* a generation that is never issued, in a slot that is never reused */

struct slot {
    uint32_t generation; /* from 1; rises when the object is erased */
    uint32_t index;      /* of the object, or of the next free slot */
};

struct manager {
    const struct cd_allocator *allocator;
    struct cd_object *objects;
    uint32_t *slot_of;
    struct slot *slots; /* slot 0 is retired, and answers for CD_NULL_HANDLE */
    size_t count, slot_count;
    size_t object_capacity, slot_of_capacity, slot_capacity;
    uint32_t first_free;
};

static struct slot *slot_for(const struct manager *manager, uint64_t handle) {
    return &manager->slots[(uint32_t)handle];
}

static bool is_current(const struct slot *slot, uint64_t handle) {
    return slot->generation == handle >> 32;
}

static bool reserve(struct manager *manager, size_t more) {
    const struct cd_allocator *allocator = manager->allocator;
    size_t needed = manager->count + more;
    struct cd_object *objects = cd_reserve(allocator, manager->objects, &manager->object_capacity,
                                           needed, sizeof *objects, CD_CACHE_LINE);
    if (!objects) {
        return false;
    }
    manager->objects = objects;
    uint32_t *slot_of = cd_reserve(allocator, manager->slot_of, &manager->slot_of_capacity, needed,
                                   sizeof *slot_of, sizeof *slot_of);
    if (!slot_of) {
        return false;
    }
    manager->slot_of = slot_of;
    return true;
}

/* Adds `more` slots to the free list, lowest first. */
static bool add_slots(struct manager *manager, size_t more) {
    size_t total = manager->slot_count + more;
    struct slot *slots =
        total < NO_SLOT ? cd_reserve(manager->allocator, manager->slots, &manager->slot_capacity,
                                     total, sizeof *slots, sizeof *slots)
                        : NULL;
    if (!slots) {
        return false;
    }
    for (size_t slot = total; slot-- > manager->slot_count;) {
        slots[slot] = (struct slot){.generation = 1, .index = manager->first_free};
        manager->first_free = (uint32_t)slot;
    }
    manager->slots = slots;
    manager->slot_count = total;
    return true;
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, const struct cd_manager_setup *setup) {
    (void)setup;
    struct manager *manager = cd_allocate(allocator, 1, sizeof *manager);
    if (!manager) {
        return NULL;
    }
    *manager = (struct manager){.allocator = allocator};
    if (!reserve(manager, 1) || !add_slots(manager, 1)) {
        destroy(manager);
        return NULL;
    }
    manager->objects[0] = (struct cd_object){0}; /* a lookup that fails reads this one in vain */
    manager->slots[0].generation = RETIRED;
    manager->first_free = NO_SLOT;
    return manager;
}

static void iterate(void *state) {
    struct manager *manager = state;
    for (size_t i = 0; i < manager->count; i++) {
        cd_object_update(&manager->objects[i]);
    }
}

/* Masks in place of a branch, so that stale handles do not mispredict. */
static uint64_t tag_under(const struct manager *manager, uint64_t handle) {
    const struct slot *slot = slot_for(manager, handle);
    uint64_t current = -(uint64_t)is_current(slot, handle);
    return manager->objects[slot->index & current].tag & current;
}

static void find(const void *state, const uint64_t *keys, size_t count, uint64_t *tags) {
    const struct manager manager = *(const struct manager *)state;
    for (size_t i = 0; i < count; i++) {
        if (i + BATCH < count) {
            __builtin_prefetch(slot_for(&manager, keys[i + BATCH]));
        }
        tags[i] = tag_under(&manager, keys[i]);
    }
}

static void find_dependent(const void *state, const uint64_t *links, size_t count, uint64_t *tags) {
    uint64_t tag = 0;
    for (size_t i = 0; i < count; i++) {
        tags[i] = tag = tag_under(state, links[i] ^ tag);
    }
}

static uint64_t find_single(const void *state, uint64_t key) {
    return tag_under(state, key);
}

static void erase(void *state, const uint64_t *keys, size_t count) {
    struct manager *manager = state;
    for (size_t i = 0; i < count; i++) {
        if (i + BATCH < count) {
            __builtin_prefetch(slot_for(manager, keys[i + BATCH]), 1);
            uint32_t soon = slot_for(manager, keys[i + BATCH / 2])->index;
            if (soon < manager->count) {
                __builtin_prefetch(&manager->objects[soon], 1);
                __builtin_prefetch(&manager->slot_of[soon], 1);
            }
        }
        struct slot *slot = slot_for(manager, keys[i]);
        if (!is_current(slot, keys[i])) {
            continue;
        }
        uint32_t hole = slot->index;
        size_t last = --manager->count;
        manager->objects[hole] = manager->objects[last];
        manager->slot_of[hole] = manager->slot_of[last];
        manager->slots[manager->slot_of[last]].index = hole;
        if (++slot->generation != RETIRED) {
            slot->index = manager->first_free;
            manager->first_free = (uint32_t)keys[i];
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
    const struct cd_allocator *allocator = manager->allocator;
    cd_release(allocator, manager->objects, manager->object_capacity, sizeof *manager->objects);
    cd_release(allocator, manager->slot_of, manager->slot_of_capacity, sizeof *manager->slot_of);
    cd_release(allocator, manager->slots, manager->slot_capacity, sizeof *manager->slots);
    cd_release(allocator, manager, 1, sizeof *manager);
}

static bool issue(void *state, const struct cd_object *objects, size_t count, uint64_t *handles) {
    struct manager *manager = state;
    if (!reserve(manager, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (manager->first_free == NO_SLOT && !add_slots(manager, count - i)) {
            return false;
        }
        uint32_t taken = manager->first_free;
        struct slot *slot = &manager->slots[taken];
        manager->first_free = slot->index;
        slot->index = (uint32_t)manager->count++;
        manager->objects[slot->index] = objects[i];
        manager->slot_of[slot->index] = taken;
        handles[i] = (uint64_t)slot->generation << 32 | taken;
    }
    return true;
}

static const struct cd_manager_operations operations = {
    .create = create,
    .iterate = iterate,
    .find = find,
    .find_dependent = find_dependent,
    .erase = erase,
    .export_all = export_all,
    .destroy = destroy,
    .issue = issue,
    .find_single = find_single,
};

CD_VARIANT(
    manager, slot_map, operations, .kind = CD_TUNED,
    .summary = "packed objects behind generational handles that it issues",
    .loses =
        "It cannot use your ids. Issuing its own is an easier job, so it races only in handles.",
    .phrase = "packed objects behind handles");
