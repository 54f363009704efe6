/* Slots that never move, with all bookkeeping kept apart: a stack of free indices and a byte for
 * each slot that says whether it is live.
 *
 *   slots: [spark][ ... ][spark] ...    live: [1][0][1] ...    free: [1][9][4] | top
 *
 * A kill never touches its slot, and a spawn knows its slots ahead and fetches them. Animating
 * jumps from one live slot to the next, but those still share cache lines with dead ones. */
#include "pool.h"
#include "vectors.h"

typedef float half_floats __attribute__((vector_size(16), may_alias));
typedef uint32_t half_words __attribute__((vector_size(16), may_alias));

enum { GROUP = 64, LOOKAHEAD = 64 };

struct pool {
    const struct cd_allocator *allocator;
    struct cd_spark *slots;
    uint8_t *live;  /* padded to whole groups */
    uint32_t *free; /* it starts at LOOKAHEAD, so that looking ahead needs no test */
    size_t free_count, capacity, groups;
};

static uint64_t live_bits(const uint8_t *group) {
    uint64_t bits = 0;
    for (size_t first = 0; first < GROUP; first += 16) {
        bits |= (uint64_t)bits_of_bytes_equal_to(group + first, true) << first;
    }
    return bits;
}

/* cd_spark_animate on the object's two halves. The fourth lanes are integers, which as floats would
 * be slow denormals, so they are masked out of the arithmetic. */
static inline bool animate_spark(struct cd_spark *spark, float dt) {
    const half_words axes = {UINT32_MAX, UINT32_MAX, UINT32_MAX, 0};
    half_words *halves = (half_words *)spark;
    bool ends = spark->frames_left == 1;
    half_floats moved = (half_floats)(halves[0] & axes) + (half_floats)(halves[1] & axes) * dt;
    halves[0] = (half_words)moved | ((halves[0] - 1) & ~axes);
    return ends;
}

/* With as few stores as the registers allow. */
static inline void copy_spark(struct cd_spark *slot, const struct cd_spark *spark) {
    typedef uint32_t part __attribute__((vector_size(LANES < 8 ? 16 : 32), aligned(4), may_alias));
    for (size_t i = 0; i < sizeof *spark / sizeof(part); i++) {
        ((part *)slot)[i] = ((const part *)spark)[i];
    }
}

static inline void reclaim(struct pool *pool, size_t slot) {
    pool->live[slot] = false;
    pool->free[LOOKAHEAD + pool->free_count++] = (uint32_t)slot;
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, size_t capacity) {
    struct pool *pool = cd_allocate(allocator, 1, sizeof *pool);
    if (!pool) {
        return NULL;
    }
    *pool = (struct pool){
        .allocator = allocator, .capacity = capacity, .groups = (capacity + GROUP - 1) / GROUP};
    pool->slots = cd_allocate_aligned(allocator, capacity, sizeof *pool->slots, CD_CACHE_LINE);
    pool->live = cd_allocate_zeroed(allocator, pool->groups, GROUP);
    pool->free = cd_allocate_zeroed(allocator, LOOKAHEAD + capacity, sizeof *pool->free);
    if (!pool->slots || !pool->live || !pool->free) {
        destroy(pool);
        return NULL;
    }
    for (size_t slot = capacity; slot-- > 0;) {
        reclaim(pool, slot);
    }
    return pool;
}

static bool spawn(void *state, const struct cd_spark *sparks, size_t count, uint64_t *handles,
                  size_t *refused) {
    struct pool pool = *(struct pool *)state; /* a copy, which no store can alias */
    for (size_t i = 0; i < count; i++) {
        if (cd_pool_admits(&sparks[i], pool.free_count == 0, &handles[i], refused)) {
            uint32_t slot = pool.free[LOOKAHEAD + --pool.free_count];
            /* Into L2, which can wait for more lines at once than L1. */
            __builtin_prefetch(&pool.slots[pool.free[pool.free_count]], 0, 2);
            copy_spark(&pool.slots[slot], &sparks[i]);
            pool.live[slot] = true;
            handles[i] = slot;
        }
    }
    ((struct pool *)state)->free_count = pool.free_count;
    return true;
}

static void kill_sparks(void *state, const uint64_t *handles, size_t count) {
    struct pool pool = *(struct pool *)state;
    for (size_t i = 0; i < count; i++) {
        reclaim(&pool, handles[i]);
    }
    ((struct pool *)state)->free_count = pool.free_count;
}

static void animate(void *state, float dt) {
    struct pool pool = *(struct pool *)state;
    for (size_t first = 0; first < pool.capacity; first += GROUP) {
        struct cd_spark *group = &pool.slots[first];
        uint64_t ended = 0;
        for (uint64_t bits = live_bits(&pool.live[first]); bits; bits &= bits - 1) {
            int bit = __builtin_ctzll(bits);
            ended |= (uint64_t)animate_spark(&group[bit], dt) << bit;
        }
        for (; ended; ended &= ended - 1) {
            reclaim(&pool, first + (size_t)__builtin_ctzll(ended));
        }
    }
    ((struct pool *)state)->free_count = pool.free_count;
}

static size_t export_all(const void *state, struct cd_spark *sparks) {
    const struct pool *pool = state;
    size_t count = 0;
    for (size_t slot = 0; slot < pool->capacity; slot++) {
        if (pool->live[slot]) {
            sparks[count++] = pool->slots[slot];
        }
    }
    return count;
}

static void destroy(void *state) {
    struct pool *pool = state;
    cd_release(pool->allocator, pool->slots, pool->capacity, sizeof *pool->slots);
    cd_release(pool->allocator, pool->live, pool->groups, GROUP);
    cd_release(pool->allocator, pool->free, LOOKAHEAD + pool->capacity, sizeof *pool->free);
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

CD_VARIANT(pool, index_stack, operations, .kind = CD_TUNED,
           .summary = "fixed slots, with a stack of free indices and a flag for each live one",
           .loses = "Animating, where live objects share cache lines with dead ones",
           .phrase = "a stack of free slots");
