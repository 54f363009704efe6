/* The nodes of `flat_ranges`, a cache line each, and the links that take the place of its ranges
 * while nodes are being reparented. */
#ifndef CACHEDUEL_SCENEGRAPH_NODE_LINES_H
#define CACHEDUEL_SCENEGRAPH_NODE_LINES_H

#include "flat.h"

#ifdef CD_AVX2
#include <immintrin.h>
#endif

/* In the place of a local transform. A link of 0 means none. */
struct node {
    _Alignas(CD_CACHE_LINE) struct cd_transform local;
    uint32_t world, parent_world;
    union {
        uint32_t end; /* of its range, while the scene is in order */
        uint32_t first_child;
    };
    uint32_t next_sibling;
};

/* Only a sort needs these lists for itself. */
enum { PREVIOUS_SIBLING = NEXT_SIBLING, QUEUE = OLD_PLACE_AT };

static inline struct node *nodes_of(const struct flat *flat) {
    return (struct node *)flat->locals;
}

#ifdef CD_AVX2
/* cd_compose, with the first two rows in one register. */
static inline void compose(struct cd_transform *world, const struct cd_transform *parent,
                           const struct cd_transform *local) {
    __m256 factors = _mm256_loadu_ps((const float *)parent);
    __m256 x =
        _mm256_permute_ps(factors, 0x00) * _mm256_broadcast_ps((const __m128 *)&local->rows[0]);
    __m256 y =
        _mm256_permute_ps(factors, 0x55) * _mm256_broadcast_ps((const __m128 *)&local->rows[1]);
    __m256 z =
        _mm256_permute_ps(factors, 0xaa) * _mm256_broadcast_ps((const __m128 *)&local->rows[2]);
    __m256 offset = _mm256_blend_ps(_mm256_setzero_ps(), factors, 0x88);
    world->rows[2] = cd_row_times(&parent->rows[2], local);
    _mm256_storeu_ps((float *)world, (x + y) + (z + offset));
}
#else
static inline void compose(struct cd_transform *world, const struct cd_transform *parent,
                           const struct cd_transform *local) {
    *world = cd_compose(parent, local);
}
#endif

static inline void link_node(const struct flat *flat, uint32_t place, uint32_t parent) {
    struct node *nodes = nodes_of(flat);
    uint32_t next = nodes[parent].first_child;
    nodes[place].parent_world = nodes[parent].world;
    nodes[place].next_sibling = next;
    nodes[parent].first_child = place;
    list_of(flat, PREVIOUS_SIBLING)[next] = place;
    list_of(flat, PREVIOUS_SIBLING)[place] = 0;
    list_of(flat, PARENT_AT)[place] = parent;
}

static inline void unlink_node(const struct flat *flat, uint32_t place) {
    struct node *nodes = nodes_of(flat);
    uint32_t previous = list_of(flat, PREVIOUS_SIBLING)[place];
    uint32_t next = nodes[place].next_sibling;
    uint32_t parent = list_of(flat, PARENT_AT)[place];
    *(previous ? &nodes[previous].next_sibling : &nodes[parent].first_child) = next;
    list_of(flat, PREVIOUS_SIBLING)[next] = previous;
}

static inline void link_all_nodes(const struct flat *flat) {
    for (size_t place = 0; place < flat->places; place++) {
        nodes_of(flat)[place].first_child = 0;
    }
    for (size_t place = flat->places - 1; place > 0; place--) {
        link_node(flat, (uint32_t)place, list_of(flat, PARENT_AT)[place]);
    }
}

/* Recomputes the first `roots` nodes of the queue and all below them, breadth first, so that many
 * cache misses are in flight and no branch depends on the tree's shape. A root that is below
 * another comes twice. False if it gave up, with more than `most` nodes queued. */
static inline bool recompute_linked(const struct flat *flat, size_t roots, size_t most) {
    enum { AHEAD = 24 };
    struct cd_transform *worlds = flat->worlds;
    const struct node *nodes = nodes_of(flat);
    uint32_t *queue = list_of(flat, QUEUE);
    size_t head = 0;
    for (size_t tail = roots; head < tail; head++) {
        if (tail > most) {
            return false;
        }
        if (head + (size_t)2 * AHEAD < tail) {
            const struct node *soon = &nodes[queue[head + AHEAD]];
            __builtin_prefetch(&nodes[queue[head + (size_t)2 * AHEAD]]);
            __builtin_prefetch(&worlds[soon->world].rows[0], 1);
            __builtin_prefetch(&worlds[soon->world].rows[2], 1);
        }
        const struct node *node = &nodes[queue[head]];
        compose(&worlds[node->world], &worlds[node->parent_world], &node->local);
        queue[tail] = node->first_child;
        tail += node->first_child != 0;
        queue[tail] = node->next_sibling;
        tail += (node->next_sibling != 0) & (head >= roots);
    }
    return true;
}

static inline void recompute_all_linked(const struct flat *flat) {
    size_t roots = 0;
    for (uint32_t root = nodes_of(flat)[0].first_child; root;
         root = nodes_of(flat)[root].next_sibling) {
        list_of(flat, QUEUE)[roots++] = root;
    }
    recompute_linked(flat, roots, flat->places);
}

#endif
