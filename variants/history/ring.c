/* A fixed ring of records for each actor, under a reader-writer lock.
 *
 *   actors:  [lock, newest, count] ...
 *   records: [r r r r ... r][r r r r ... r] ...    `depth` for each actor
 *
 * Nothing is allocated after the start, and a search reads adjacent records. Every query writes to
 * the lock twice, which costs even alone, and makes readers fight for its line. */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): for pthread_rwlock_t
#endif

#include "queries.h"

#include <pthread.h>

/* Aligned, so that no two locks share a cache line. */
struct actor {
    _Alignas(CD_CACHE_LINE) pthread_rwlock_t lock;
    uint32_t newest, count;
    struct cd_timeline timeline;
};

struct store {
    struct cd_history_setup setup;
    const struct cd_allocator *allocator;
    struct actor *actors;
    struct cd_record *records;
};

/* Age 0 is the newest record. */
static struct cd_record *record_at(const struct store *store, uint32_t actor, uint32_t age) {
    uint32_t depth = store->setup.depth;
    return &store->records[(size_t)actor * depth +
                           cd_ring_slot(store->actors[actor].newest, age, depth)];
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, const struct cd_history_setup *setup) {
    struct store *store = cd_allocate(allocator, 1, sizeof *store);
    if (!store) {
        return NULL;
    }
    *store = (struct store){.setup = *setup, .allocator = allocator};
    store->actors =
        cd_allocate_aligned(allocator, setup->actors, sizeof *store->actors, CD_CACHE_LINE);
    for (size_t i = 0; store->actors && i < setup->actors; i++) {
        store->actors[i] = (struct actor){.lock = PTHREAD_RWLOCK_INITIALIZER};
    }
    store->records = cd_allocate_aligned(allocator, setup->actors,
                                         setup->depth * sizeof *store->records, CD_CACHE_LINE);
    if (!store->actors || !store->records) {
        destroy(store);
        return NULL;
    }
    return store;
}

static bool record(void *state, const struct cd_span *batches, size_t count,
                   const struct cd_record *records) {
    struct store *store = state;
    uint32_t depth = store->setup.depth;
    for (size_t i = 0; i < count; i++) {
        struct actor *actor = &store->actors[batches[i].actor];
        pthread_rwlock_wrlock(&actor->lock);
        for (uint32_t k = 0; k < batches[i].count; k++) {
            struct cd_record next = *records++;
            if (cd_admit(&actor->timeline, &next, store->setup.keyframe_ms)) {
                actor->newest = actor->newest + 1 < depth ? actor->newest + 1 : 0;
                actor->count += actor->count < depth;
                *record_at(store, batches[i].actor, 0) = next;
            }
        }
        pthread_rwlock_unlock(&actor->lock);
    }
    return true;
}

static inline uint32_t read_recent(struct store *store, uint32_t actor, uint64_t from_ms,
                                   uint32_t most, struct cd_record *records) {
    struct actor *held = &store->actors[actor];
    pthread_rwlock_rdlock(&held->lock);
    uint32_t count = 0;
    while (count < most && count < held->count &&
           record_at(store, actor, count)->time_ms >= from_ms) {
        count++;
    }
    for (uint32_t age = count; age-- > 0;) {
        *records++ = *record_at(store, actor, age);
    }
    pthread_rwlock_unlock(&held->lock);
    return count;
}

static inline struct cd_record read_keyframe(struct store *store, struct cd_moment not_before) {
    struct actor *held = &store->actors[not_before.actor];
    struct cd_record keyframe = {0};
    pthread_rwlock_rdlock(&held->lock);
    for (uint32_t age = 0; age < held->count && held->timeline.keyframe_ms >= not_before.time_ms;
         age++) {
        if (record_at(store, not_before.actor, age)->flags & CD_KEYFRAME) {
            keyframe = *record_at(store, not_before.actor, age);
            break;
        }
    }
    pthread_rwlock_unlock(&held->lock);
    return keyframe;
}

/* From the newest back, since attacks are judged a few records in the past. */
static inline void read_bracket(struct store *store, struct cd_moment moment,
                                struct cd_bracket *bracket) {
    struct actor *held = &store->actors[moment.actor];
    pthread_rwlock_rdlock(&held->lock);
    uint32_t age = 0;
    while (age + 1 < held->count &&
           record_at(store, moment.actor, age + 1)->time_ms > moment.time_ms) {
        age++;
    }
    if (held->count > 0) {
        bracket->found = age + 1 < held->count ? 2 : 1;
        bracket->later = *record_at(store, moment.actor, age);
        bracket->earlier = *record_at(store, moment.actor, age + bracket->found - 1);
    }
    pthread_rwlock_unlock(&held->lock);
}

static void destroy(void *state) {
    struct store *store = state;
    for (size_t i = 0; store->actors && i < store->setup.actors; i++) {
        pthread_rwlock_destroy(&store->actors[i].lock);
    }
    cd_release(store->allocator, store->actors, store->setup.actors, sizeof *store->actors);
    cd_release(store->allocator, store->records, store->setup.actors,
               store->setup.depth * sizeof *store->records);
    cd_release(store->allocator, store, 1, sizeof *store);
}

static const struct cd_history_operations operations = {
    .create = create,
    .record = record,
    .last_records = last_records,
    .newest_keyframes = newest_keyframes,
    .positions_at = positions_at,
    .validate_hits = validate_hits,
    .updates_for = updates_for,
    .destroy = destroy,
};

CD_VARIANT(history, ring, operations, .kind = CD_TEXTBOOK,
           .summary = "a fixed ring for each actor, under a reader-writer lock",
           .loses = "Many readers, since each of them writes to the lock",
           .phrase = "a ring buffer for each actor");
