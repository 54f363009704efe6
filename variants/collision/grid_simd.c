/* An unbounded grid wound onto a ring of buckets, sorted each frame and searched by vector.
 *
 *   bucket = (row * stride + column) mod buckets
 *   starts: [0][2][2][3] ...     where each bucket begins in
 *   x: [f][f][f] ...   y: [f][f][f] ...   id: [i][i][i] ...
 *
 * Cells of a row stay adjacent, so a unit's candidates are two short runs: the rest of its cell
 * with the next one, and the three cells below. No branch depends on whether a candidate is near.
 * The sort starts from last frame's order, which leaves one random read for each unit. Threads
 * share out all but the counting. It loses in memory, since it keeps two copies of each unit. */
#include "ring.h"

#ifdef CD_AVX512
#include "sixteen.h"
#endif

enum {
    BLOCK = 256,
    OUTBOX_PAIRS = 4096,
    AHEAD = 48,
    FEW_UNITS = 80,            /* among which all pairs are quicker to test than to sort */
    UNITS_FOR_A_THREAD = 8192, /* with fewer, waking it costs more than it saves */
};

/* Arrays with an element for each unit. The staged ones are in last frame's order. */
enum { STAGED_X, STAGED_Y, STAGED_ID, STAGED_BUCKET, RANK, X, Y, ID, ARRAY_COUNT };

struct index {
    const struct cd_allocator *allocator;
    struct grid grid;
    struct units staged;
    uint32_t *buckets, *ranks; /* of the staged units: their bucket, and their place within it */
    size_t count, capacity;
    size_t array_bytes;
    size_t threads;
    const struct cd_point *points; /* these two are the frame's */
    struct cd_pairs *pairs;
    _Alignas(CD_CACHE_LINE) packing_table packings;
};

static size_t lesser(size_t a, size_t b) {
    return a < b ? a : b;
}

/* --- Threads. */

typedef void pass_function(const struct index *index, size_t first, size_t end);

/* Whole blocks, for each thread. */
static size_t units_in_a_share(const struct index *index) {
    size_t share = (index->count / index->threads + BLOCK) / BLOCK * BLOCK;
    return lesser(share > UNITS_FOR_A_THREAD ? share : UNITS_FOR_A_THREAD, index->count);
}

/* Even a team of one costs a microsecond, so OpenMP is entered only where it pays. */
static void run_pass(const struct index *index, pass_function *pass) {
    size_t count = index->count, share = units_in_a_share(index);
    if (share == count) {
        pass(index, 0, count);
        return;
    }
#pragma omp parallel for num_threads((int)index->threads) schedule(static, 1)
    for (size_t first = 0; first < count; first += share) {
        pass(index, first, lesser(first + share, count));
    }
}

/* Each thread gathers pairs in an outbox of its own, and moves them to the frame's in one piece. */
static void deliver(struct cd_pairs *outbox, struct cd_pairs *pairs) {
    size_t first = __atomic_fetch_add(&pairs->count, outbox->count, __ATOMIC_RELAXED);
    if (first < pairs->capacity) {
        memcpy(pairs->items + first, outbox->items,
               lesser(outbox->count, pairs->capacity - first) * sizeof *pairs->items);
    }
    outbox->count = 0;
}

/* --- The sort. */

/* Drops the units that left from last frame's order, and appends those that came. */
static void change_count(struct index *index, size_t count) {
    uint32_t *ids = index->grid.units.id;
    size_t kept = index->count;
    if (count < index->count) {
        kept = 0;
        for (size_t i = 0; i < index->count; i++) {
            ids[kept] = ids[i];
            kept += ids[i] < count;
        }
    }
    for (; kept < count; kept++) {
        ids[kept] = (uint32_t)kept;
    }
    index->count = count;
}

static inline void read_points(struct units units, const struct cd_point *points, size_t first,
                               size_t end) {
    for (size_t i = first; i < end; i++) {
        struct cd_point point = points[units.id[i]];
        __builtin_prefetch(&points[units.id[i + BLOCK]]);
        units.x[i] = point.x;
        units.y[i] = point.y;
    }
}

static inline void rank_units(const struct index *index, size_t first, size_t end) {
    uint32_t *sizes = index->grid.starts + 1, *ranks = index->ranks;
    const uint32_t *buckets = index->buckets;
    for (size_t i = first; i < end; i++) {
        ranks[i] = sizes[buckets[i]]++;
    }
}

/* Only one thread can count, and it does so while it waits for its random reads. */
static void stage(const struct index *index, size_t first, size_t end) {
    for (size_t block = first; block < end; block += BLOCK) {
        size_t size = lesser(end - block, BLOCK);
        read_points(index->staged, index->points, block, block + size);
        find_buckets(index->staged, block, size, index->grid.ring, index->buckets + block);
        if (first == 0) {
            rank_units(index, block, block + size);
        }
    }
}

/* Units that changed their row make more streams than the hardware prefetches. */
static void place_units(const struct index *index, size_t first, size_t end) {
    const struct units staged = index->staged, sorted = index->grid.units;
    const uint32_t *starts = index->grid.starts, *buckets = index->buckets, *ranks = index->ranks;
    for (size_t i = first; i < end; i++) {
        size_t bucket = buckets[i], place = starts[bucket] + ranks[i];
        __builtin_prefetch(&starts[bucket + AHEAD]);
        __builtin_prefetch(&sorted.x[place + AHEAD], 1);
        __builtin_prefetch(&sorted.y[place + AHEAD], 1);
        __builtin_prefetch(&sorted.id[place + AHEAD], 1);
        sorted.x[place] = staged.x[i];
        sorted.y[place] = staged.y[i];
        sorted.id[place] = staged.id[i];
    }
}

static void sort_by_bucket(struct index *index) {
    struct grid *grid = &index->grid;
    uint32_t *spare_ids = index->staged.id;
    index->staged.id = grid->units.id;
    grid->units.id = spare_ids;
    grid->ring = ring_for(index->count, grid->radius);
    memset(grid->starts, 0, ((size_t)grid->ring.mask + 2) * sizeof *grid->starts);
    run_pass(index, stage);
    rank_units(index, units_in_a_share(index), index->count);
    accumulate_sizes(grid->starts + 1, (size_t)grid->ring.mask + 1);
    run_pass(index, place_units);
}

/* --- The search. */

/* Some units in a row. */
struct block {
    size_t first, size;
    uint32_t buckets[BLOCK];
    uint32_t near_beside[BLOCK], near_below[BLOCK]; /* among the first eight of each run */
};

/* For a unit whose runs cross the end of the ring, or whose pairs may not fit the outbox. */
static void pair_bucket_by_bucket(const struct index *index, size_t i, uint32_t here,
                                  struct cd_pairs *outbox) {
    const struct grid *grid = &index->grid;
    const struct units units = grid->units;
    const uint32_t stride = grid->ring.stride, offsets[] = {0, 1, stride - 1, stride, stride + 1};
    for (size_t k = 0; k < sizeof offsets / sizeof *offsets; k++) {
        const uint32_t *bucket = &grid->starts[(here + offsets[k]) & grid->ring.mask];
        for (size_t other = k == 0 ? i + 1 : bucket[0]; other < bucket[1]; other++) {
            if (outbox->count > outbox->capacity / 2) {
                deliver(outbox, index->pairs);
            }
            if (cd_are_near(point_at(units, i), point_at(units, other), grid->radius)) {
                cd_add_pair(outbox, units.id[i], units.id[other]);
            }
        }
    }
}

/* Apart from the writing, whose addresses would otherwise wait for all this arithmetic. */
__attribute__((noinline)) static void
test_units(const struct grid grid, struct block *restrict block, size_t i, size_t end) {
    const struct units units = grid.units;
    for (size_t unit = block->first + i; i < end; i++, unit++) {
        size_t below = grid.starts[bucket_below(grid.ring, block->buckets[i])];
        struct cd_point point = point_at(units, unit);
        block->near_beside[i] =
            near_lanes(point, &units.x[unit + 1], &units.y[unit + 1], grid.radius);
        block->near_below[i] = near_lanes(point, &units.x[below], &units.y[below], grid.radius);
    }
}

/* `lanes` is the outcome for the first eight. It needs room for all and a vector more. */
static inline struct cd_pair *write_run(const struct index *index, struct units units, float radius,
                                        size_t unit, size_t first, size_t count, uint32_t lanes,
                                        struct cd_pair *out) {
    uint32_t id = units.id[unit];
    const struct cd_point point = point_at(units, unit);
    for (; __builtin_expect(count > LANES, 0); count -= LANES) {
        out = write_pairs(out, id, &units.id[first], lanes, index->packings[lanes]);
        first += LANES;
        lanes = near_lanes(point, &units.x[first], &units.y[first], radius);
    }
    lanes &= (1U << count) - 1;
    return write_pairs(out, id, &units.id[first], lanes, index->packings[lanes]);
}

/* Writes the pairs of the block's units from `i` on. Returns the first that needs the careful path,
 * or `end`. */
__attribute__((noinline)) static size_t write_units(const struct index *index,
                                                    const struct block *restrict block, size_t i,
                                                    size_t end, struct cd_pairs *outbox) {
    if (i == end) {
        return i;
    }
    const struct grid grid = index->grid;
    /* Buckets only rise, so the two runs stay this far apart until one reaches the ring's end. */
    ptrdiff_t here = block->buckets[i];
    ptrdiff_t down = bucket_below(grid.ring, block->buckets[i]) - here;
    ptrdiff_t last = down > 0 ? grid.ring.mask - 2 - down : grid.ring.mask - 1;
    struct cd_pair *out = outbox->items + outbox->count;
    const struct cd_pair *limit = outbox->items + outbox->capacity;
    for (size_t unit = block->first + i; i < end && (here = block->buckets[i]) <= last;
         i++, unit++) {
        size_t beside = grid.starts[here + 2] - unit - 1;
        size_t first_below = grid.starts[here + down];
        size_t below = grid.starts[here + down + 3] - first_below;
        if (beside + below > (size_t)(limit - out)) {
            break;
        }
        out = write_run(index, grid.units, grid.radius, unit, unit + 1, beside,
                        block->near_beside[i], out);
        out = write_run(index, grid.units, grid.radius, unit, first_below, below,
                        block->near_below[i], out);
    }
    outbox->count = (size_t)(out - outbox->items);
    return i;
}

static void pair_one_by_one(const struct index *index, struct block *block, size_t i, size_t end,
                            struct cd_pairs *outbox) {
    test_units(index->grid, block, i, end);
    for (; (i = write_units(index, block, i, end, outbox)) < end; i++) {
        pair_bucket_by_bucket(index, block->first + i, block->buckets[i], outbox);
    }
}

static void search_block(const struct index *index, struct block *block, struct cd_pairs *outbox) {
    size_t done = 0;
#ifdef CD_AVX512
    for (size_t i = 0; i + GROUP <= block->size; i += GROUP) {
        if (outbox->count + MOST_PAIRS_OF_GROUP > outbox->capacity) {
            deliver(outbox, index->pairs);
        }
        if (pair_sixteen(&index->grid, block->first + i, &block->buckets[i], outbox)) {
            if (done < i) {
                pair_one_by_one(index, block, done, i, outbox);
            }
            done = i + GROUP;
        }
    }
#endif
    pair_one_by_one(index, block, done, block->size, outbox);
}

static void search(const struct index *index, size_t first, size_t end) {
    struct cd_pair room[OUTBOX_PAIRS + LANES];
    struct cd_pairs outbox = {room, 0, OUTBOX_PAIRS};
    struct block block;
    for (block.first = first; block.first < end; block.first += BLOCK) {
        block.size = lesser(end - block.first, BLOCK);
        find_buckets(index->grid.units, block.first, block.size, index->grid.ring, block.buckets);
        search_block(index, &block, &outbox);
        deliver(&outbox, index->pairs);
    }
}

static void test_all_pairs(const struct index *index) {
    const struct units units = index->grid.units;
    const float radius = index->grid.radius;
    struct cd_pair room[FEW_UNITS * FEW_UNITS / 2 + LANES], *out = room;
    read_points(units, index->points, 0, index->count);
    for (size_t next = 1, count = index->count; next < count; next++) {
        uint32_t lanes =
            near_lanes(point_at(units, next - 1), &units.x[next], &units.y[next], radius);
        out = write_run(index, units, radius, next - 1, next, count - next, lanes, out);
    }
    deliver(&(struct cd_pairs){room, (size_t)(out - room)}, index->pairs);
}

/* --- The operations. */

/* Windows and prefetches reach past the last. */
static size_t start_count(size_t capacity) {
    return power_of_two_above(capacity) + AHEAD;
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, const struct cd_collision_setup *setup) {
    struct index *index = cd_allocate_aligned(allocator, 1, sizeof *index, CD_CACHE_LINE);
    if (!index) {
        return NULL;
    }
    size_t bytes = cd_staggered_stride((setup->capacity + BLOCK) * sizeof(float));
    *index = (struct index){.allocator = allocator,
                            .grid.radius = setup->radius,
                            .capacity = setup->capacity,
                            .array_bytes = bytes,
                            .threads = setup->threads > 1 ? setup->threads : 1};
    index->grid.starts =
        cd_allocate_zeroed(allocator, start_count(index->capacity), sizeof *index->grid.starts);
    void *block = cd_allocate_aligned(allocator, ARRAY_COUNT, bytes, CD_CACHE_LINE);
    index->staged.x = block;
    if (!index->grid.starts || !block) {
        destroy(index);
        return NULL;
    }
    float *floats = memset(block, 0, ARRAY_COUNT * bytes); /* it reads past the last unit */
    uint32_t *words = block;
    size_t step = bytes / sizeof(float);
    index->staged = (struct units){floats + STAGED_X * step, floats + STAGED_Y * step,
                                   words + STAGED_ID * step};
    index->grid.units = (struct units){floats + X * step, floats + Y * step, words + ID * step};
    index->buckets = words + STAGED_BUCKET * step;
    index->ranks = words + RANK * step;
    fill_packings(index->packings);
    return index;
}

static bool find_pairs(void *state, const struct cd_point *points, size_t count,
                       struct cd_pairs *pairs) {
    struct index *index = state;
    index->points = points;
    index->pairs = pairs;
    change_count(index, count);
    if (count <= FEW_UNITS) {
        test_all_pairs(index);
    } else {
        sort_by_bucket(index);
        run_pass(index, search);
    }
    return true;
}

static void destroy(void *state) {
    struct index *index = state;
    cd_release(index->allocator, index->grid.starts, start_count(index->capacity),
               sizeof *index->grid.starts);
    cd_release(index->allocator, index->staged.x, ARRAY_COUNT, index->array_bytes);
    cd_release(index->allocator, index, 1, sizeof *index);
}

static const struct cd_collision_operations operations = {
    .create = create,
    .find_pairs = find_pairs,
    .destroy = destroy,
    .uses_threads = true,
};

CD_VARIANT(collision, grid_simd, operations, .kind = CD_TUNED,
           .summary = "a wrapped grid, sorted from last frame's order and searched by vector",
           .loses = "Memory, since it keeps two copies of each unit",
           .phrase = "a sorted grid, SIMD");
