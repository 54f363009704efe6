/* An array of slots, searched for a free one from where the last search ended.
 *
 *   slots: [spark][no frames left][spark] ...
 *
 * It needs no bookkeeping, and spawns land in address order. It loses when the pool is nearly full,
 * where searches get long, and when it is nearly empty, where animating tests slots in vain. */
#include "pool.h"

struct pool {
    const struct cd_allocator *allocator;
    struct cd_spark *slots;
    size_t count, capacity;
    size_t cursor;
};

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, size_t capacity) {
    struct pool *pool = cd_allocate(allocator, 1, sizeof *pool);
    if (!pool) {
        return NULL;
    }
    *pool = (struct pool){.allocator = allocator, .capacity = capacity};
    pool->slots = cd_allocate_zeroed(allocator, capacity, sizeof *pool->slots);
    if (!pool->slots) {
        destroy(pool);
        return NULL;
    }
    return pool;
}

static bool spawn(void *state, const struct cd_spark *sparks, size_t count, uint64_t *handles,
                  size_t *refused) {
    struct pool *pool = state;
    size_t slot = pool->cursor;
    for (size_t i = 0; i < count; i++) {
        if (cd_pool_admits(&sparks[i], pool->count == pool->capacity, &handles[i], refused)) {
            while (pool->slots[slot].frames_left > 0) {
                slot = slot + 1 < pool->capacity ? slot + 1 : 0;
            }
            pool->slots[slot] = sparks[i];
            pool->count++;
            handles[i] = slot;
        }
    }
    pool->cursor = slot;
    return true;
}

static void kill_sparks(void *state, const uint64_t *handles, size_t count) {
    struct pool *pool = state;
    for (size_t i = 0; i < count; i++) {
        pool->slots[handles[i]].frames_left = 0;
    }
    pool->count -= count;
}

static void animate(void *state, float dt) {
    struct pool *pool = state;
    for (size_t slot = 0; slot < pool->capacity; slot++) {
        if (pool->slots[slot].frames_left > 0) {
            pool->count -= cd_spark_animate(&pool->slots[slot], dt);
        }
    }
}

static size_t export_all(const void *state, struct cd_spark *sparks) {
    const struct pool *pool = state;
    size_t count = 0;
    for (size_t slot = 0; slot < pool->capacity; slot++) {
        if (pool->slots[slot].frames_left > 0) {
            sparks[count++] = pool->slots[slot];
        }
    }
    return count;
}

static void destroy(void *state) {
    struct pool *pool = state;
    cd_release(pool->allocator, pool->slots, pool->capacity, sizeof *pool->slots);
    cd_release(pool->allocator, pool, 1, sizeof *pool);
}

static const struct cd_pool_operations operations = {
    .create = create,
    .spawn = spawn,
    .kill = kill_sparks,
    .animate = animate,
    .export_all = export_all,
    .destroy = destroy,
};

CD_VARIANT(pool, linear_scan, operations, .kind = CD_TEXTBOOK,
           .summary = "an array of slots, searched for a free one");
