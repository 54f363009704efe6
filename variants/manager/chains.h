/* An intrusive chained hash table of ids, with at most one link for each bucket on average.
 * A node starts with a `struct link`; all nodes of a table have one size. */
#ifndef CACHEDUEL_MANAGER_CHAINS_H
#define CACHEDUEL_MANAGER_CHAINS_H

#include "manager.h"

struct link {
    struct link *next;
    uint64_t id;
};

struct chains {
    struct link **buckets;
    size_t bucket_count; /* a power of two */
    size_t count;
};

static inline struct link **chains_bucket(const struct chains *chains, uint64_t id) {
    return &chains->buckets[cd_hash_id(id) & (chains->bucket_count - 1)];
}

/* The pointer that leads to the node with this id, or the NULL that ends its chain. */
static inline struct link **chains_seek(const struct chains *chains, uint64_t id) {
    struct link **place = chains_bucket(chains, id);
    while (*place && (*place)->id != id) {
        place = &(*place)->next;
    }
    return place;
}

static inline void *chains_find(const struct chains *chains, uint64_t id) {
    return *chains_seek(chains, id);
}

/* The id must be absent, and room reserved. */
static inline void chains_add(struct chains *chains, struct link *link) {
    struct link **bucket = chains_bucket(chains, link->id);
    link->next = *bucket;
    *bucket = link;
    chains->count++;
}

/* Returns the node, which the caller then owns, or NULL. */
static inline void *chains_remove(struct chains *chains, uint64_t id) {
    struct link **place = chains_seek(chains, id);
    struct link *link = *place;
    if (link) {
        *place = link->next;
        chains->count--;
    }
    return link;
}

static inline bool chains_reserve(struct chains *chains, const struct cd_allocator *allocator,
                                  size_t needed) {
    if (chains->buckets && needed <= chains->bucket_count) {
        return true;
    }
    struct chains larger = {.bucket_count = 8};
    while (larger.bucket_count < needed) {
        larger.bucket_count *= 2;
    }
    larger.buckets = cd_allocate_zeroed(allocator, larger.bucket_count, sizeof(struct link *));
    if (!larger.buckets) {
        return false;
    }
    for (size_t i = 0; chains->buckets && i < chains->bucket_count; i++) {
        for (struct link *link = chains->buckets[i], *next; link; link = next) {
            next = link->next;
            chains_add(&larger, link);
        }
    }
    cd_release(allocator, chains->buckets, chains->bucket_count, sizeof(struct link *));
    *chains = larger;
    return true;
}

/* Releases the nodes too. */
static inline void chains_destroy(struct chains *chains, const struct cd_allocator *allocator,
                                  size_t node_size) {
    for (size_t i = 0; i < chains->bucket_count; i++) {
        for (struct link *link = chains->buckets[i], *next; link; link = next) {
            next = link->next;
            cd_release(allocator, link, 1, node_size);
        }
    }
    cd_release(allocator, chains->buckets, chains->bucket_count, sizeof(struct link *));
}

#endif
