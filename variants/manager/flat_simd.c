/* An open-addressed table with the objects in its slots, about half full.
 *
 *   slots:        [object][      ][object][object] ...    a cache line each
 *   fingerprints: [ byte ][ EMPTY][ byte ][ byte ] ...    16 are compared at once
 *   passed:       [ byte ] ...                            one for every 16 slots
 *
 * An object takes the first free slot in the window of 16 that starts at its home. Most are at
 * home, so a lookup fetches that slot while it waits for the fingerprints, and the two cache misses
 * overlap. A full window counts the ids that passed it, so erasing needs no tombstone. It loses in
 * iteration, which steps over empty slots, and it takes up to three times the objects' memory. */
#include "manager.h"
#include "vectors.h"

enum {
    BATCH = 256, /* lookups that share each wait for memory */
    WINDOW = 16,
    LOOKAHEAD = 16,
    EMPTY = 0,
};

struct manager {
    const struct cd_allocator *allocator;
    struct cd_object *slots;
    uint8_t *fingerprints;
    uint8_t *passed; /* small, to stay in the cache. A count that reaches UINT8_MAX stays there. */
    size_t homes;    /* a multiple of WINDOW. One more window of slots follows the last. */
    size_t count;
};

struct probe {
    size_t home;
    uint8_t fingerprint;
};

/* The product spreads hashes over any number of homes, so memory need not be a power of two. */
static inline struct probe probe_for(const struct manager *manager, uint64_t id) {
    uint64_t hash = cd_hash_id(id);
    __extension__ unsigned __int128 scaled = (unsigned __int128)hash * manager->homes;
    uint8_t byte = (uint8_t)hash;
    return (struct probe){(size_t)(scaled >> 64), byte + (byte == EMPTY)};
}

static size_t window_after(const struct manager *manager, size_t window) {
    return window + WINDOW < manager->homes ? window + WINDOW : window % WINDOW;
}

static uint32_t matches(const struct manager *manager, size_t window, uint8_t fingerprint) {
    return bits_of_bytes_equal_to(&manager->fingerprints[window], fingerprint);
}

struct place {
    struct cd_object *object; /* NULL if the id is absent */
    size_t window;
};

static inline struct place seek(const struct manager *manager, uint64_t id, struct probe probe) {
    size_t window = probe.home;
    do {
        for (uint32_t found = matches(manager, window, probe.fingerprint); found;
             found &= found - 1) {
            struct cd_object *object = &manager->slots[window + (unsigned)__builtin_ctz(found)];
            if (__builtin_expect(object->id == id, 1)) {
                return (struct place){object, window};
            }
        }
    } while (manager->passed[window / WINDOW] &&
             (window = window_after(manager, window)) != probe.home);
    return (struct place){0};
}

static inline uint64_t tag_under(const struct manager *manager, uint64_t id) {
    struct probe probe = probe_for(manager, id);
    __builtin_prefetch(&manager->slots[probe.home]);
    return cd_tag_of(seek(manager, id, probe).object);
}

/* Forced inline: GCC drops calls to a function that does nothing but prefetch. */
__attribute__((always_inline)) static inline void fetch_home(const struct manager *manager,
                                                             uint64_t id) {
    size_t home = probe_for(manager, id).home;
    __builtin_prefetch(&manager->fingerprints[home]);
    __builtin_prefetch(&manager->slots[home]);
    __builtin_prefetch(&manager->slots[home + 1]);
}

/* The id must be absent. */
static inline void add(struct manager *manager, const struct cd_object *object,
                       struct probe probe) {
    size_t window = probe.home;
    uint32_t empty = 0;
    while (!(empty = matches(manager, window, EMPTY))) {
        manager->passed[window / WINDOW] += manager->passed[window / WINDOW] < UINT8_MAX;
        window = window_after(manager, window);
    }
    size_t slot = window + (unsigned)__builtin_ctz(empty);
    manager->fingerprints[slot] = probe.fingerprint;
    manager->slots[slot] = *object;
    manager->count++;
}

/* A bit for each slot in use, of the window that starts here. */
static uint32_t occupied(const struct manager *manager, size_t first) {
    return matches(manager, first, EMPTY) ^ ((1U << WINDOW) - 1);
}

static void release_table(const struct manager *manager) {
    size_t slots = manager->homes + WINDOW;
    cd_release(manager->allocator, manager->slots, slots, sizeof *manager->slots);
    cd_release(manager->allocator, manager->fingerprints, slots, sizeof *manager->fingerprints);
    cd_release(manager->allocator, manager->passed, slots / WINDOW, sizeof *manager->passed);
}

static bool grow(struct manager *manager, size_t needed) {
    const struct cd_allocator *allocator = manager->allocator;
    size_t homes = 2 * (needed > manager->homes ? needed : manager->homes);
    struct manager larger = {.allocator = allocator, .homes = homes - homes % WINDOW + WINDOW};
    size_t slots = larger.homes + WINDOW;
    larger.slots = cd_allocate_aligned(allocator, slots, sizeof *larger.slots, CD_CACHE_LINE);
    larger.fingerprints = cd_allocate_zeroed(allocator, slots, sizeof *larger.fingerprints);
    larger.passed = cd_allocate_zeroed(allocator, slots / WINDOW, sizeof *larger.passed);
    if (!larger.slots || !larger.fingerprints || !larger.passed) {
        release_table(&larger);
        return false;
    }
    /* Homes rise with the hash in both tables, so this streams through both. */
    for (size_t first = 0; larger.count < manager->count; first += WINDOW) {
        for (uint32_t bits = occupied(manager, first); bits; bits &= bits - 1) {
            const struct cd_object *object = &manager->slots[first + (unsigned)__builtin_ctz(bits)];
            add(&larger, object, probe_for(&larger, object->id));
        }
    }
    release_table(manager);
    *manager = larger;
    return true;
}

/* Past two thirds full, too many objects are far from home. */
static bool reserve(struct manager *manager, size_t needed) {
    return 3 * needed < 2 * manager->homes || grow(manager, needed);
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
    const struct manager manager = *(const struct manager *)state; /* which no store can alias */
    for (size_t first = 0; first <= manager.homes; first += WINDOW) {
        for (uint32_t bits = occupied(&manager, first); bits; bits &= bits - 1) {
            cd_object_update(&manager.slots[first + (unsigned)__builtin_ctz(bits)]);
        }
    }
}

static size_t batch_size(size_t remaining) {
    return remaining < BATCH ? remaining : BATCH;
}

/* Ids that are surely absent drop out without a branch, and fetch no object. Each other lookup bets
 * on the first slot with its fingerprint, and only a lost bet takes the full search. It goes on
 * until there are enough bets for their cache misses to overlap. Returns how many keys it took. */
static inline size_t find_some(const struct manager *manager, const uint64_t *keys, size_t count,
                               uint64_t *restrict tags) {
    size_t slots[2 * BATCH], places[2 * BATCH];
    uint32_t found[2 * BATCH];
    size_t bets = 0, taken = 0;
    while (taken < count && bets < BATCH / 2) {
        size_t end = taken + batch_size(count - taken);
#pragma GCC unroll 2
        for (; taken < end; taken++) {
            struct probe probe = probe_for(manager, keys[taken]);
            found[bets] = matches(manager, probe.home, probe.fingerprint);
            slots[bets] = probe.home;
            places[bets] = taken;
            bets += (found[bets] | manager->passed[probe.home / WINDOW]) != 0;
        }
    }
    // NOLINTBEGIN(clang-analyzer-core.*): the analyzer loses count of the bets
    for (size_t i = 0; i < bets; i++) {
        slots[i] += (unsigned)__builtin_ctz(found[i] | 1U << (WINDOW - 1));
        __builtin_prefetch(&manager->slots[slots[i]]);
    }
    memset(tags, CD_NOT_FOUND, taken * sizeof *tags);
    for (size_t i = 0; i < bets; i++) {
        const struct cd_object *bet = &manager->slots[slots[i]];
        uint64_t id = keys[places[i]];
        tags[places[i]] =
            __builtin_expect(found[i] && bet->id == id, 1) ? bet->tag : tag_under(manager, id);
    }
    // NOLINTEND(clang-analyzer-core.*)
    return taken;
}

static void find(const void *state, const uint64_t *keys, size_t count, uint64_t *tags) {
    const struct manager manager = *(const struct manager *)state;
    for (size_t first = 0; first < count;) {
        first += find_some(&manager, keys + first, count - first, tags + first);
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
    struct manager manager = *(struct manager *)state;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) {
            fetch_home(&manager, objects[i + LOOKAHEAD].id);
        }
        struct probe probe = probe_for(&manager, objects[i].id);
        if (!seek(&manager, objects[i].id, probe).object) {
            add(&manager, &objects[i], probe);
        }
    }
    ((struct manager *)state)->count = manager.count;
    return true;
}

__attribute__((noinline)) static void erase_anywhere(struct manager *manager, uint64_t id) {
    struct probe probe = probe_for(manager, id);
    struct place place = seek(manager, id, probe);
    if (place.object) {
        for (size_t window = probe.home; window != place.window;
             window = window_after(manager, window)) {
            manager->passed[window / WINDOW] -= manager->passed[window / WINDOW] < UINT8_MAX;
        }
        manager->fingerprints[place.object - manager->slots] = EMPTY;
        manager->count--;
    }
}

/* Each erasure bets on the first slot with its fingerprint, and a batch fetches those slots before
 * it reads any. Only a lost bet takes the full search. */
static void erase(void *state, const uint64_t *keys, size_t count) {
    struct manager *manager = state;
    const struct manager table = *manager;
    size_t erased = 0;
    for (size_t first = 0; first < count; first += BATCH) {
        size_t size = batch_size(count - first);
        struct {
            size_t slot;
            uint8_t fingerprint;
        } bets[BATCH];
        for (size_t i = 0; i < size; i++) {
            struct probe probe = probe_for(&table, keys[first + i]);
            uint32_t found = matches(&table, probe.home, probe.fingerprint) | 1U << (WINDOW - 1);
            bets[i].slot = probe.home + (unsigned)__builtin_ctz(found);
            bets[i].fingerprint = probe.fingerprint;
            __builtin_prefetch(&table.slots[bets[i].slot]);
        }
        for (size_t i = 0; i < size; i++) {
            size_t slot = bets[i].slot;
            if (table.fingerprints[slot] == bets[i].fingerprint &&
                table.slots[slot].id == keys[first + i]) {
                table.fingerprints[slot] = EMPTY;
                erased++;
            } else {
                erase_anywhere(manager, keys[first + i]);
            }
        }
    }
    manager->count -= erased;
}

/* Windows are taken in a scrambled order. Objects in the order of their hashes, inserted into a
 * table that is still small, would all pile up at its start. */
static size_t export_all(const void *state, struct cd_object *objects) {
    const struct manager *manager = state;
    size_t cycle = (size_t)2 << (63 - __builtin_clzll(manager->homes / WINDOW));
    size_t step = (size_t)(0.618 * (double)cycle) | 1;
    for (size_t i = 0; i < cycle; i++) {
        size_t first = i * step % cycle * WINDOW;
        uint32_t bits = first <= manager->homes ? occupied(manager, first) : 0;
        for (; bits; bits &= bits - 1) {
            *objects++ = manager->slots[first + (unsigned)__builtin_ctz(bits)];
        }
    }
    return manager->count;
}

static void destroy(void *state) {
    struct manager *manager = state;
    release_table(manager);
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

CD_VARIANT(
    manager, flat_simd, operations, .kind = CD_TUNED,
    .summary =
        "objects in the slots of an open-addressed table, fetched along with their fingerprints",
    .loses = "Iteration, which steps over empty slots; growth; and memory, which is 1.5 to 3 times "
             "that of "
             "the objects",
    .phrase = "a flat SIMD hash table");
