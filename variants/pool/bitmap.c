/* Slots that never move, a bit for each, and a spawn that always takes the lowest free one.
 *
 *   live:   [64 bits][64 bits] ...
 *   blocks: [x x x x ..][y ..][z ..][serial ..][velocities ..][last frame ..] ...
 *
 * Live objects gather at the front, so animating computes whole vectors there, dead lanes included,
 * and skips the rest. An object keeps the number of its last frame, which needs no counting down.
 * It loses in bursts, since a spawn writes to four cache lines, and an object has no address. */
#include "pool.h"
#include "vectors.h"

enum { AXES = 3, WORD_BITS = 64, BLOCKS_PER_WORD = WORD_BITS / LANES };

struct block {
    floats position[AXES];
    words serial;
    floats velocity[AXES]; /* from here on, animating only reads */
    words last_frame;
};

struct pool {
    const struct cd_allocator *allocator;
    struct block *blocks;
    uint64_t *live;
    size_t count, capacity, word_count;
    size_t full_words; /* at least so many at the front have no free slot */
    uint32_t frame;    /* wraps, which does no harm */
};

static uint64_t bit_of(size_t slot) {
    return UINT64_C(1) << slot % WORD_BITS;
}

static inline void store(const struct pool *pool, size_t slot, const struct cd_spark *spark) {
    struct block *block = &pool->blocks[slot / LANES];
    size_t lane = slot % LANES;
    for (size_t axis = 0; axis < AXES; axis++) {
        block->position[axis][lane] = spark->position[axis];
        block->velocity[axis][lane] = spark->velocity[axis];
    }
    block->serial[lane] = spark->serial;
    block->last_frame[lane] = pool->frame + spark->frames_left;
}

static struct cd_spark load(const struct pool *pool, size_t slot) {
    const struct block *block = &pool->blocks[slot / LANES];
    size_t lane = slot % LANES;
    struct cd_spark spark = {.frames_left = block->last_frame[lane] - pool->frame,
                             .serial = block->serial[lane]};
    for (size_t axis = 0; axis < AXES; axis++) {
        spark.position[axis] = block->position[axis][lane];
        spark.velocity[axis] = block->velocity[axis][lane];
    }
    return spark;
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, size_t capacity) {
    struct pool *pool = cd_allocate(allocator, 1, sizeof *pool);
    if (!pool) {
        return NULL;
    }
    size_t word_count = (capacity + WORD_BITS - 1) / WORD_BITS;
    *pool = (struct pool){.allocator = allocator, .capacity = capacity, .word_count = word_count};
    pool->blocks = cd_allocate_aligned(allocator, word_count * BLOCKS_PER_WORD,
                                       sizeof *pool->blocks, CD_CACHE_LINE);
    pool->live = cd_allocate_zeroed(allocator, word_count, sizeof *pool->live);
    if (!pool->blocks || !pool->live) {
        destroy(pool);
        return NULL;
    }
    memset(pool->blocks, 0, word_count * BLOCKS_PER_WORD * sizeof *pool->blocks);
    return pool;
}

static bool spawn(void *state, const struct cd_spark *sparks, size_t count, uint64_t *handles,
                  size_t *refused) {
    struct pool pool = *(struct pool *)state; /* a copy, which no store can alias */
    for (size_t i = 0; i < count; i++) {
        if (cd_pool_admits(&sparks[i], pool.count == pool.capacity, &handles[i], refused)) {
            while (pool.live[pool.full_words] == UINT64_MAX) {
                pool.full_words++;
            }
            uint64_t live = pool.live[pool.full_words];
            size_t slot = pool.full_words * WORD_BITS + (size_t)__builtin_ctzll(~live);
            pool.live[pool.full_words] = live | (live + 1);
            pool.count++;
            store(&pool, slot, &sparks[i]);
            handles[i] = slot;
        }
    }
    *(struct pool *)state = pool;
    return true;
}

static void kill_sparks(void *state, const uint64_t *handles, size_t count) {
    struct pool *pool = state;
    uint64_t *live = pool->live;
    size_t full_words = pool->full_words;
    for (size_t i = 0; i < count; i++) {
        size_t word = handles[i] / WORD_BITS;
        live[word] &= ~bit_of(handles[i]);
        full_words = word < full_words ? word : full_words;
    }
    pool->full_words = full_words;
    pool->count -= count;
}

/* The slots of one word. Returns a bit for each whose last frame this is, live or not. */
static inline uint64_t animate_blocks(struct block *blocks, uint32_t frame, float dt) {
    uint64_t ending = 0;
    for (size_t i = 0; i < BLOCKS_PER_WORD; i++) {
        for (size_t axis = 0; axis < AXES; axis++) {
            blocks[i].position[axis] += blocks[i].velocity[axis] * dt;
        }
        ending |= (uint64_t)bits_of_mask(blocks[i].last_frame == frame) << i * LANES;
    }
    return ending;
}

static void animate(void *state, float dt) {
    struct pool pool = *(struct pool *)state;
    pool.frame++;
    pool.full_words = 0;
    for (size_t word = 0, unseen = pool.count; unseen > 0; word++) {
        uint64_t live = pool.live[word];
        if (live) {
            uint64_t ended =
                live & animate_blocks(&pool.blocks[word * BLOCKS_PER_WORD], pool.frame, dt);
            pool.live[word] = live ^ ended;
            pool.count -= (size_t)__builtin_popcountll(ended);
            unseen -= (size_t)__builtin_popcountll(live);
        }
    }
    *(struct pool *)state = pool;
}

static size_t export_all(const void *state, struct cd_spark *sparks) {
    const struct pool *pool = state;
    size_t count = 0;
    for (size_t slot = 0; slot < pool->capacity; slot++) {
        if (pool->live[slot / WORD_BITS] & bit_of(slot)) {
            sparks[count++] = load(pool, slot);
        }
    }
    return count;
}

static void destroy(void *state) {
    struct pool *pool = state;
    cd_release(pool->allocator, pool->blocks, pool->word_count * BLOCKS_PER_WORD,
               sizeof *pool->blocks);
    cd_release(pool->allocator, pool->live, pool->word_count, sizeof *pool->live);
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

CD_VARIANT(pool, bitmap, operations, .kind = CD_TUNED,
           .summary = "fixed slots, filled from the lowest and animated a vector at a time",
           .loses = "Bursts, since a spawn writes to four cache lines. You also cannot keep a "
                    "pointer to an object",
           .phrase = "a bitmap of free slots, SIMD");
