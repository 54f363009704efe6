/* A doubly linked list for each actor, with a heap node for each record, under a reader-writer
 * lock.
 *
 *   actors: [lock, newest*, oldest*] ... -> {older*, newer*, record} <-> {...}
 *
 * It holds memory only for the records that exist. Rewinds, since every step back in time follows a
 * pointer into the heap, and every record an allocation and a release. */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): for pthread_rwlock_t
#endif

#include "queries.h"

#include <pthread.h>

struct node {
    struct node *older, *newer;
    struct cd_record record;
};

/* Aligned, so that no two locks share a cache line. */
struct actor {
    _Alignas(CD_CACHE_LINE) pthread_rwlock_t lock;
    struct node *newest, *oldest;
    uint32_t count;
    struct cd_timeline timeline;
};

struct store {
    struct cd_history_setup setup;
    const struct cd_allocator *allocator;
    struct actor *actors;
};

static void drop_oldest(const struct store *store, struct actor *actor) {
    struct node *node = actor->oldest;
    actor->oldest = node->newer;
    *(node->newer ? &node->newer->older : &actor->newest) = NULL;
    actor->count--;
    cd_release(store->allocator, node, 1, sizeof *node);
}

static bool append(const struct store *store, struct actor *actor, struct cd_record record) {
    if (actor->count == store->setup.depth) {
        drop_oldest(store, actor);
    }
    struct node *node = cd_allocate(store->allocator, 1, sizeof *node);
    if (!node) {
        return false;
    }
    *node = (struct node){.older = actor->newest, .record = record};
    *(actor->newest ? &actor->newest->newer : &actor->oldest) = node;
    actor->newest = node;
    actor->count++;
    return true;
}

static void *create(const struct cd_allocator *allocator, const struct cd_history_setup *setup) {
    struct store *store = cd_allocate(allocator, 1, sizeof *store);
    if (!store) {
        return NULL;
    }
    *store = (struct store){.setup = *setup, .allocator = allocator};
    store->actors =
        cd_allocate_aligned(allocator, setup->actors, sizeof *store->actors, CD_CACHE_LINE);
    if (!store->actors) {
        cd_release(allocator, store, 1, sizeof *store);
        return NULL;
    }
    for (size_t i = 0; i < setup->actors; i++) {
        store->actors[i] = (struct actor){.lock = PTHREAD_RWLOCK_INITIALIZER};
    }
    return store;
}

static bool record(void *state, const struct cd_span *batches, size_t count,
                   const struct cd_record *records) {
    struct store *store = state;
    bool appended = true;
    for (size_t i = 0; appended && i < count; i++) {
        struct actor *actor = &store->actors[batches[i].actor];
        pthread_rwlock_wrlock(&actor->lock);
        for (uint32_t k = 0; appended && k < batches[i].count; k++) {
            struct cd_record next = *records++;
            appended = !cd_admit(&actor->timeline, &next, store->setup.keyframe_ms) ||
                       append(store, actor, next);
        }
        pthread_rwlock_unlock(&actor->lock);
    }
    return appended;
}

static inline uint32_t read_recent(struct store *store, uint32_t actor, uint64_t from_ms,
                                   uint32_t most, struct cd_record *records) {
    struct actor *held = &store->actors[actor];
    pthread_rwlock_rdlock(&held->lock);
    const struct node *first = NULL;
    uint32_t count = 0;
    for (const struct node *node = held->newest;
         count < most && node && node->record.time_ms >= from_ms; node = node->older) {
        first = node;
        count++;
    }
    for (; first; first = first->newer) {
        *records++ = first->record;
    }
    pthread_rwlock_unlock(&held->lock);
    return count;
}

static inline struct cd_record read_keyframe(struct store *store, struct cd_moment not_before) {
    struct actor *held = &store->actors[not_before.actor];
    struct cd_record keyframe = {0};
    pthread_rwlock_rdlock(&held->lock);
    for (const struct node *node = held->newest; node && node->record.time_ms >= not_before.time_ms;
         node = node->older) {
        if (node->record.flags & CD_KEYFRAME) {
            keyframe = node->record;
            break;
        }
    }
    pthread_rwlock_unlock(&held->lock);
    return keyframe;
}

static inline void read_bracket(struct store *store, struct cd_moment moment,
                                struct cd_bracket *bracket) {
    struct actor *held = &store->actors[moment.actor];
    pthread_rwlock_rdlock(&held->lock);
    const struct node *later = held->newest;
    while (later && later->older && later->older->record.time_ms > moment.time_ms) {
        later = later->older;
    }
    if (later) {
        bracket->later = later->record;
        bracket->earlier = (later->older ? later->older : later)->record;
        bracket->found = later->older ? 2 : 1;
    }
    pthread_rwlock_unlock(&held->lock);
}

static void destroy(void *state) {
    struct store *store = state;
    for (struct actor *actor = store->actors; actor < store->actors + store->setup.actors;
         actor++) {
        while (actor->oldest) {
            drop_oldest(store, actor);
        }
        pthread_rwlock_destroy(&actor->lock);
    }
    cd_release(store->allocator, store->actors, store->setup.actors, sizeof *store->actors);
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

CD_VARIANT(history, list, operations, .kind = CD_TEXTBOOK,
           .summary = "a heap node for each record, under a reader-writer lock",
           .loses = "Rewinds, since every step back in time follows a pointer",
           .phrase = "a linked list of records");
