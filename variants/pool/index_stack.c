/* Slots that never move, with all bookkeeping kept apart: a stack of free indices and a bit for
 * each live slot.
 *
 *   slots: [spark][ ... ][spark] ...    live: [64 bits] ...    free: [1][9][4] | top
 *
 * A kill never touches its slot, and a spawn knows its slots ahead and fetches them. Animating
 * jumps from bit to bit, but still shares cache lines with dead slots, where `dense` does not. */
#include "pool.h"

typedef float floats __attribute__((vector_size(16), may_alias));
typedef uint32_t lanes __attribute__((vector_size(16), may_alias));

enum { WORD_BITS = 64, LOOKAHEAD = 16 };

struct pool {
    const struct cd_allocator *allocator;
    struct cd_spark *slots;
    uint64_t *live;
    uint32_t *free;
    size_t free_count, capacity, words;
};

static uint64_t bit_of(size_t slot) {
    return UINT64_C(1) << slot % WORD_BITS;
}

/* cd_spark_animate on the object's two halves. The fourth lanes are integers, which as floats would
 * be slow denormals, so they are masked out of the arithmetic. */
static inline bool animate_spark(struct cd_spark *spark, float dt) {
    const lanes axes = {UINT32_MAX, UINT32_MAX, UINT32_MAX, 0};
    lanes *halves = (lanes *)spark;
    bool ends = spark->frames_left == 1;
    floats moved = (floats)(halves[0] & axes) + (floats)(halves[1] & axes) * dt;
    halves[0] = (lanes)moved | ((halves[0] - 1) & ~axes);
    return ends;
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, size_t capacity) {
    struct pool *pool = cd_allocate(allocator, 1, sizeof *pool);
    if (!pool) {
        return NULL;
    }
    *pool = (struct pool){.allocator = allocator,
                          .capacity = capacity,
                          .words = (capacity + WORD_BITS - 1) / WORD_BITS};
    pool->slots = cd_allocate_aligned(allocator, capacity, sizeof *pool->slots, CD_CACHE_LINE);
    pool->live = cd_allocate_zeroed(allocator, pool->words, sizeof *pool->live);
    pool->free = cd_allocate(allocator, capacity, sizeof *pool->free);
    if (!pool->slots || !pool->live || !pool->free) {
        destroy(pool);
        return NULL;
    }
    for (size_t slot = capacity; slot-- > 0;) {
        pool->free[pool->free_count++] = (uint32_t)slot;
    }
    return pool;
}

static bool spawn(void *state, const struct cd_spark *sparks, size_t count, uint64_t *handles,
                  size_t *refused) {
    struct pool pool = *(struct pool *)state; /* a copy, which no store can alias */
    for (size_t i = 0; i < count; i++) {
        if (cd_pool_admits(&sparks[i], pool.free_count == 0, &handles[i], refused)) {
            uint32_t slot = pool.free[--pool.free_count];
            if (pool.free_count >= LOOKAHEAD) {
                __builtin_prefetch(&pool.slots[pool.free[pool.free_count - LOOKAHEAD]], 1);
            }
            pool.slots[slot] = sparks[i];
            pool.live[slot / WORD_BITS] |= bit_of(slot);
            handles[i] = slot;
        }
    }
    ((struct pool *)state)->free_count = pool.free_count;
    return true;
}

static void kill_sparks(void *state, const uint64_t *handles, size_t count) {
    struct pool *pool = state;
    uint32_t *freed = pool->free + pool->free_count;
    for (size_t i = 0; i < count; i++) {
        freed[i] = (uint32_t)handles[i];
        pool->live[handles[i] / WORD_BITS] &= ~bit_of(handles[i]);
    }
    pool->free_count += count;
}

static void animate(void *state, float dt) {
    struct pool pool = *(struct pool *)state;
    for (size_t word = 0; word < pool.words; word++) {
        struct cd_spark *group = &pool.slots[word * WORD_BITS];
        uint64_t ended = 0;
        for (uint64_t bits = pool.live[word]; bits; bits &= bits - 1) {
            int bit = __builtin_ctzll(bits);
            ended |= (uint64_t)animate_spark(&group[bit], dt) << bit;
        }
        pool.live[word] ^= ended;
        for (; ended; ended &= ended - 1) {
            pool.free[pool.free_count++] =
                (uint32_t)(word * WORD_BITS) + (uint32_t)__builtin_ctzll(ended);
        }
    }
    ((struct pool *)state)->free_count = pool.free_count;
}

static size_t export_all(const void *state, struct cd_spark *sparks) {
    const struct pool *pool = state;
    size_t count = 0;
    for (size_t slot = 0; slot < pool->capacity; slot++) {
        if (pool->live[slot / WORD_BITS] & bit_of(slot)) {
            sparks[count++] = pool->slots[slot];
        }
    }
    return count;
}

static void destroy(void *state) {
    struct pool *pool = state;
    cd_release(pool->allocator, pool->slots, pool->capacity, sizeof *pool->slots);
    cd_release(pool->allocator, pool->live, pool->words, sizeof *pool->live);
    cd_release(pool->allocator, pool->free, pool->capacity, sizeof *pool->free);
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
           .summary = "fixed slots, with a stack of free indices and a bit for each live one");
