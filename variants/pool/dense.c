/* Live objects packed in front; the last one fills each hole, so addresses move.
 *
 *   sparks:    [spark][spark][spark] | ...
 *   handle_at: [ 7 ][ 2 ][ 5 ] | the free handles    index_of: from a handle back
 *
 * Animating streams with no test, however empty the pool. It loses where objects are killed by
 * handle, since each kill goes through the maps and moves an object, and nobody may keep a pointer.
 */
#include "pool.h"

struct pool {
    const struct cd_allocator *allocator;
    struct cd_spark *sparks;
    uint32_t *handle_at;
    uint32_t *index_of;
    size_t count, capacity;
};

static void reclaim(struct pool *pool, size_t hole) {
    size_t last = --pool->count;
    uint32_t freed = pool->handle_at[hole];
    uint32_t moved = pool->handle_at[last];
    pool->sparks[hole] = pool->sparks[last];
    pool->handle_at[hole] = moved;
    pool->handle_at[last] = freed;
    pool->index_of[moved] = (uint32_t)hole;
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, size_t capacity) {
    struct pool *pool = cd_allocate(allocator, 1, sizeof *pool);
    if (!pool) {
        return NULL;
    }
    *pool = (struct pool){.allocator = allocator, .capacity = capacity};
    pool->sparks = cd_allocate(allocator, capacity, sizeof *pool->sparks);
    pool->handle_at = cd_allocate(allocator, capacity, sizeof *pool->handle_at);
    pool->index_of = cd_allocate(allocator, capacity, sizeof *pool->index_of);
    if (!pool->sparks || !pool->handle_at || !pool->index_of) {
        destroy(pool);
        return NULL;
    }
    for (uint32_t handle = 0; handle < capacity; handle++) {
        pool->handle_at[handle] = handle;
    }
    return pool;
}

static bool spawn(void *state, const struct cd_spark *sparks, size_t count, uint64_t *handles,
                  size_t *refused) {
    struct pool *pool = state;
    for (size_t i = 0; i < count; i++) {
        if (cd_pool_admits(&sparks[i], pool->count == pool->capacity, &handles[i], refused)) {
            size_t index = pool->count++;
            uint32_t handle = pool->handle_at[index];
            pool->sparks[index] = sparks[i];
            pool->index_of[handle] = (uint32_t)index;
            handles[i] = handle;
        }
    }
    return true;
}

static void kill_sparks(void *state, const uint64_t *handles, size_t count) {
    struct pool *pool = state;
    for (size_t i = 0; i < count; i++) {
        reclaim(pool, pool->index_of[handles[i]]);
    }
}

/* Backwards, so that the one that fills a hole has had its turn. */
static void animate(void *state, float dt) {
    struct pool *pool = state;
    for (size_t i = pool->count; i-- > 0;) {
        if (cd_spark_animate(&pool->sparks[i], dt)) {
            reclaim(pool, i);
        }
    }
}

static size_t export_all(const void *state, struct cd_spark *sparks) {
    const struct pool *pool = state;
    memcpy(sparks, pool->sparks, pool->count * sizeof *sparks);
    return pool->count;
}

static void destroy(void *state) {
    struct pool *pool = state;
    cd_release(pool->allocator, pool->sparks, pool->capacity, sizeof *pool->sparks);
    cd_release(pool->allocator, pool->handle_at, pool->capacity, sizeof *pool->handle_at);
    cd_release(pool->allocator, pool->index_of, pool->capacity, sizeof *pool->index_of);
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

CD_VARIANT(pool, dense, operations, .kind = CD_TEXTBOOK,
           .summary = "live objects packed by swap-remove, so addresses move",
           .loses = "Kills by handle, which go through two maps. Objects also move, so pointers to "
                    "them go stale",
           .phrase = "live objects kept packed");
