/* Objects packed in columns, found through an open-addressed index of cache-line buckets.
 *
 *   headers:   [id, tag, payload, entry] ...            erasing moves the last object in
 *   positions: [xyzw] ...    velocities, ages: likewise
 *   buckets:   [10 fingerprints|passed|10 indices] ...  a line each
 *
 * Iteration streams only the columns that it uses. One comparison tests a whole bucket. A full
 * bucket counts the ids that passed it, so erasing needs no tombstone. Batches are staged so that
 * their cache misses overlap. A lookup still costs two misses in a row, so it loses to a table of
 * inline objects when lookups cannot be batched. */
#include "manager.h"

#if defined(CD_AVX2)
#include <immintrin.h>
#elif defined(CD_NEON)
#include <arm_neon.h>
#endif

enum {
    SLOTS = 10,
    MOST_PER_BUCKET = 6, /* on average; beyond that, too many buckets spill */
    BATCH = 128,         /* lookups that share each wait for memory */
    ERASE_BATCH = 32,    /* each takes six cache lines, which must all fit in L1 */
    EMPTY = 0,
};

struct bucket {
    uint16_t fingerprints[SLOTS];
    uint32_t passed;         /* ids held further on because this bucket was full */
    uint32_t indices[SLOTS]; /* 0 in an empty slot, so that any slot is safe to follow */
};

struct header {
    uint64_t id, tag;
    uint32_t payload[3];
    uint32_t entry; /* which slot of which bucket leads here */
};

typedef float vector __attribute__((vector_size(4 * sizeof(float))));

struct columns {
    struct header *headers;
    vector *positions, *velocities;
    uint32_t *ages;
    size_t capacity;
};

struct manager {
    const struct cd_allocator *allocator;
    struct columns objects;
    size_t count;
    struct bucket *buckets;
    size_t bucket_count; /* a power of two */
};

struct place {
    struct bucket *bucket; /* NULL if the id is absent */
    unsigned slot;
    struct header *header;
};

/* --- The columns, which share one block. */

static size_t stride_of(size_t capacity) {
    return cd_staggered_stride(capacity * sizeof(vector));
}

static size_t bytes_of(size_t capacity) {
    return 4 * stride_of(capacity) + capacity * sizeof(uint32_t);
}

static struct columns columns_in(char *block, size_t capacity) {
    size_t stride = stride_of(capacity);
    return (struct columns){(struct header *)block, (vector *)(block + 2 * stride),
                            (vector *)(block + 3 * stride), (uint32_t *)(block + 4 * stride),
                            capacity};
}

/* `count` objects from the place `first`. */
static inline void copy_objects(struct columns to, size_t place, struct columns from, size_t first,
                                size_t count) {
    memmove(&to.headers[place], &from.headers[first], count * sizeof *to.headers);
    memmove(&to.positions[place], &from.positions[first], count * sizeof *to.positions);
    memmove(&to.velocities[place], &from.velocities[first], count * sizeof *to.velocities);
    memmove(&to.ages[place], &from.ages[first], count * sizeof *to.ages);
}

static inline void store(struct columns objects, size_t i, const struct cd_object *object) {
    objects.headers[i].id = object->id;
    objects.headers[i].tag = object->tag;
    memcpy(objects.headers[i].payload, object->payload, sizeof object->payload);
    memcpy(&objects.positions[i], object->position, sizeof object->position);
    memcpy(&objects.velocities[i], object->velocity, sizeof object->velocity);
    objects.ages[i] = object->age;
}

static struct cd_object load(struct columns objects, size_t i) {
    struct cd_object object = {objects.headers[i].id, objects.headers[i].tag,
                               .age = objects.ages[i]};
    memcpy(object.payload, objects.headers[i].payload, sizeof object.payload);
    memcpy(object.position, &objects.positions[i], sizeof object.position);
    memcpy(object.velocity, &objects.velocities[i], sizeof object.velocity);
    return object;
}

/* --- The index. */

static uint16_t fingerprint_of(uint64_t hash) {
    return (uint16_t)(hash >> 48 | 1);
}

/* Step 0 is the id's home. Growing strides visit every bucket and keep spills from piling up. */
static struct bucket *bucket_at(const struct manager *manager, uint64_t hash, size_t step) {
    return &manager->buckets[(hash + step * (step + 1) / 2) & (manager->bucket_count - 1)];
}

/* Bit 2i is set if slot i has this fingerprint. */
static uint32_t matches(const struct bucket *bucket, uint16_t fingerprint) {
#if defined(CD_AVX2)
    __m256i equal = _mm256_cmpeq_epi16(_mm256_load_si256((const __m256i *)bucket),
                                       _mm256_set1_epi16((short)fingerprint));
    return (uint32_t)_mm256_movemask_epi8(equal) & 0x55555;
#elif defined(CD_NEON)
    uint16x8_t wanted = vdupq_n_u16(fingerprint);
    uint16x8_t first = vceqq_u16(vld1q_u16(bucket->fingerprints), wanted);
    uint16x8_t last = vceqq_u16(vld1q_u16(bucket->fingerprints + 2), wanted);
    return vaddvq_u16(first & (uint16x8_t){1, 4, 16, 64, 256, 1024, 4096, 16384}) |
           (uint32_t)vaddvq_u16(last & (uint16x8_t){0, 0, 0, 0, 0, 0, 1, 4}) << 16;
#else
    /* Four fingerprints to a word. The product gathers each lane's verdict into the top byte. */
    const uint64_t low_bits = UINT64_C(0x7fff7fff7fff7fff);
    uint64_t words[3];
    memcpy(words, bucket, sizeof words);
    uint32_t found = 0;
    for (unsigned i = 0; i < 3; i++) {
        uint64_t differs = words[i] ^ fingerprint * UINT64_C(0x0001000100010001);
        uint64_t equal = ~(((differs & low_bits) + low_bits) | differs | low_bits) >> 15;
        found |= (uint32_t)(equal * UINT64_C(0x0100040010004000) >> 56) << 8 * i;
    }
    return found & 0x55555;
#endif
}

static unsigned first_slot(uint32_t found) {
    return (unsigned)__builtin_ctz(found) / 2;
}

/* indices[first_slot(found)], one step sooner. */
static uint32_t first_index(const struct bucket *bucket, uint32_t found) {
    return *(const uint32_t *)((const char *)bucket->indices +
                               (size_t)2 * (unsigned)__builtin_ctz(found));
}

/* The index of the object that the fingerprint most likely leads to, or else of any. */
static uint32_t bet_on(const struct bucket *bucket, uint32_t found) {
    return first_index(bucket, found | 1U << 2 * (SLOTS - 1));
}

/* An entry counts words from the first bucket. */
static uint32_t *index_at(const struct manager *manager, uint32_t entry) {
    return (uint32_t *)manager->buckets + entry;
}

static inline struct place seek(const struct manager *manager, uint64_t id, uint64_t hash) {
    for (size_t step = 0; step < manager->bucket_count; step++) {
        struct bucket *bucket = bucket_at(manager, hash, step);
        for (uint32_t found = matches(bucket, fingerprint_of(hash)); found; found &= found - 1) {
            struct header *header = &manager->objects.headers[first_index(bucket, found)];
            if (__builtin_expect(header->id == id, 1)) {
                return (struct place){bucket, first_slot(found), header};
            }
        }
        if (!bucket->passed) {
            break;
        }
    }
    return (struct place){0};
}

static inline uint64_t tag_under(const struct manager *manager, uint64_t id) {
    const struct header *header = seek(manager, id, cd_hash_id(id)).header;
    return header ? header->tag : CD_NOT_FOUND;
}

static inline void add_to_index(const struct manager *manager, uint64_t hash, size_t index) {
    for (size_t step = 0;; step++) {
        struct bucket *bucket = bucket_at(manager, hash, step);
        uint32_t empty = matches(bucket, EMPTY);
        if (empty) {
            unsigned slot = first_slot(empty);
            bucket->fingerprints[slot] = fingerprint_of(hash);
            bucket->indices[slot] = (uint32_t)index;
            manager->objects.headers[index].entry =
                (uint32_t)(&bucket->indices[slot] - index_at(manager, 0));
            return;
        }
        bucket->passed++;
    }
}

static inline void remove_from_index(const struct manager *manager, uint64_t hash,
                                     struct place place) {
    for (size_t step = 0; bucket_at(manager, hash, step) != place.bucket; step++) {
        bucket_at(manager, hash, step)->passed--;
    }
    place.bucket->fingerprints[place.slot] = EMPTY;
    place.bucket->indices[place.slot] = 0;
}

/* Stage one of a batch: hashes the id and starts to fetch its home. */
static uint64_t fetch_home(const struct manager *manager, uint64_t id) {
    uint64_t hash = cd_hash_id(id);
    __builtin_prefetch(bucket_at(manager, hash, 0));
    return hash;
}

static size_t batch_size(size_t remaining, size_t most) {
    return remaining < most ? remaining : most;
}

static bool rebuild_index(struct manager *manager, size_t needed) {
    size_t bucket_count = 1;
    while (bucket_count * MOST_PER_BUCKET < needed) {
        bucket_count *= 2;
    }
    struct bucket *buckets =
        cd_allocate_aligned(manager->allocator, bucket_count, sizeof *buckets, CD_CACHE_LINE);
    if (!buckets) {
        return false;
    }
    cd_release(manager->allocator, manager->buckets, manager->bucket_count, sizeof *buckets);
    manager->buckets = memset(buckets, 0, bucket_count * sizeof *buckets);
    manager->bucket_count = bucket_count;
    for (size_t i = 0; i < manager->count; i++) {
        if (i + BATCH < manager->count) {
            fetch_home(manager, manager->objects.headers[i + BATCH].id);
        }
        add_to_index(manager, cd_hash_id(manager->objects.headers[i].id), i);
    }
    return true;
}

static bool reserve(struct manager *manager, size_t needed) {
    const struct columns old = manager->objects;
    if (!old.headers || needed > old.capacity) {
        size_t capacity = needed > 2 * old.capacity ? needed : 2 * old.capacity;
        char *block = cd_allocate_aligned(manager->allocator, bytes_of(capacity), 1, CD_CACHE_LINE);
        if (!block) {
            return false;
        }
        manager->objects = columns_in(block, capacity);
        if (old.headers) {
            copy_objects(manager->objects, 0, old, 0, manager->count);
            cd_release(manager->allocator, old.headers, bytes_of(old.capacity), 1);
        }
    }
    return (manager->buckets && needed <= manager->bucket_count * MOST_PER_BUCKET) ||
           rebuild_index(manager, needed);
}

/* --- The operations. */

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
    const struct manager manager = *(const struct manager *)state;
    float *restrict positions = (float *)manager.objects.positions;
    const float *restrict velocities = (const float *)manager.objects.velocities;
    for (size_t i = 0; i < 4 * manager.count; i++) {
        positions[i] += velocities[i];
    }
    for (size_t i = 0; i < manager.count; i++) {
        manager.objects.ages[i]++;
    }
}

/* Each lookup bets on one object and checks it without a branch, so absent ids do not mispredict.
 * Only a lost bet in a bucket that may yet hold the id takes the full search. */
static void find(const void *state, const uint64_t *keys, size_t count, uint64_t *tags) {
    const struct manager manager = *(const struct manager *)state;
    if (manager.count == 0) {
        memset(tags, 0, count * sizeof *tags);
        return;
    }
    for (size_t first = 0; first < count; first += BATCH) {
        size_t size = batch_size(count - first, BATCH);
        uint64_t hashes[BATCH];
        const struct header *bets[BATCH];
        uint32_t doubts[BATCH];
        for (size_t i = 0; i < size; i++) {
            hashes[i] = fetch_home(&manager, keys[first + i]);
        }
        for (size_t i = 0; i < size; i++) {
            const struct bucket *home = bucket_at(&manager, hashes[i], 0);
            uint32_t found = matches(home, fingerprint_of(hashes[i]));
            bets[i] = &manager.objects.headers[bet_on(home, found)];
            doubts[i] = found | home->passed;
            __builtin_prefetch(bets[i]);
        }
        for (size_t i = 0; i < size; i++) {
            uint64_t lost = (uint64_t)(bets[i]->id == keys[first + i]) - 1;
            tags[first + i] = bets[i]->tag & ~lost;
            if (doubts[i] & lost) {
                tags[first + i] = tag_under(&manager, keys[first + i]);
            }
        }
    }
}

static void find_dependent(const void *state, const uint64_t *links, size_t count, uint64_t *tags) {
    const struct manager manager = *(const struct manager *)state;
    uint64_t tag = 0;
    for (size_t i = 0; i < count; i++) {
        tags[i] = tag = tag_under(&manager, links[i] ^ tag);
    }
}

static uint64_t find_single(const void *state, uint64_t key) {
    return tag_under(state, key);
}

static bool insert(void *state, const struct cd_object *objects, size_t count) {
    if (!reserve(state, ((struct manager *)state)->count + count)) {
        return false;
    }
    struct manager manager = *(struct manager *)state; /* a copy, which no store can alias */
    for (size_t first = 0; first < count; first += BATCH) {
        size_t size = batch_size(count - first, BATCH);
        uint64_t hashes[BATCH];
        for (size_t i = 0; i < size; i++) {
            hashes[i] = fetch_home(&manager, objects[first + i].id);
        }
        for (size_t i = 0; i < size; i++) {
            if (!seek(&manager, objects[first + i].id, hashes[i]).bucket) {
                store(manager.objects, manager.count, &objects[first + i]);
                add_to_index(&manager, hashes[i], manager.count++);
            }
        }
    }
    ((struct manager *)state)->count = manager.count;
    return true;
}

static inline void erase_one(struct manager *manager, uint64_t id, uint64_t hash) {
    struct place place = seek(manager, id, hash);
    if (place.bucket) {
        uint32_t hole = place.bucket->indices[place.slot];
        copy_objects(manager->objects, hole, manager->objects, --manager->count, 1);
        *index_at(manager, place.header->entry) = hole;
        remove_from_index(manager, hash, place);
    }
}

static void erase(void *state, const uint64_t *keys, size_t count) {
    struct manager manager = *(struct manager *)state;
    for (size_t first = 0; first < count; first += ERASE_BATCH) {
        size_t size = batch_size(count - first, ERASE_BATCH);
        uint64_t hashes[ERASE_BATCH];
        for (size_t i = 0; i < size; i++) {
            hashes[i] = fetch_home(&manager, keys[first + i]);
        }
        for (size_t i = 0; i < size && i < manager.count; i++) {
            const struct bucket *home = bucket_at(&manager, hashes[i], 0);
            const struct columns objects = manager.objects;
            size_t bet = bet_on(home, matches(home, fingerprint_of(hashes[i])));
            __builtin_prefetch(&objects.headers[bet], 1);
            __builtin_prefetch(&objects.positions[bet], 1);
            __builtin_prefetch(&objects.velocities[bet], 1);
            __builtin_prefetch(&objects.ages[bet], 1);
            __builtin_prefetch(index_at(&manager, objects.headers[manager.count - 1 - i].entry), 1);
        }
        for (size_t i = 0; i < size; i++) {
            erase_one(&manager, keys[first + i], hashes[i]);
        }
    }
    ((struct manager *)state)->count = manager.count;
}

static size_t export_all(const void *state, struct cd_object *objects) {
    const struct manager *manager = state;
    for (size_t i = 0; i < manager->count; i++) {
        objects[i] = load(manager->objects, i);
    }
    return manager->count;
}

static void destroy(void *state) {
    struct manager *manager = state;
    const struct cd_allocator *allocator = manager->allocator;
    cd_release(allocator, manager->objects.headers, bytes_of(manager->objects.capacity), 1);
    cd_release(allocator, manager->buckets, manager->bucket_count, sizeof *manager->buckets);
    cd_release(allocator, manager, 1, sizeof *manager);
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

CD_VARIANT(
    manager, packed_simd, operations, .kind = CD_TUNED,
    .summary = "objects packed in columns, an index of cache-line buckets, prefetched batches",
    .loses = "To maps of inline objects: in finds that are not batched, which cost two "
             "misses in a row, and in erasing, which moves an object",
    .phrase = "packed columns, a SIMD index");
