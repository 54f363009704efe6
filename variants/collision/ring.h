/* The sorted grid of `grid_simd`: unbounded cells, wound onto a ring of buckets. */
#ifndef CACHEDUEL_COLLISION_RING_H
#define CACHEDUEL_COLLISION_RING_H

#include "lanes.h"

struct ring {
    uint32_t mask;   /* buckets - 1 */
    uint32_t stride; /* buckets from one row to the next */
    double scale;
};

struct units {
    float *x, *y;
    uint32_t *id;
};

struct grid {
    struct ring ring;
    struct units units; /* in the order of their buckets */
    uint32_t *starts;   /* of each bucket, and then the end of the last */
    float radius;
};

/* A stride at the golden section lays rows evenly over the ring, whatever the world's shape. It is
 * under half the ring, so no two of a cell's neighbours share a bucket and no pair comes twice. */
static inline struct ring ring_for(size_t count, float radius) {
    size_t buckets = power_of_two_above(count);
    return (struct ring){.mask = (uint32_t)(buckets - 1),
                         .stride = (uint32_t)((double)buckets * 0.381966 - 1) | 1,
                         .scale = cells_per_unit(radius)};
}

/* The first of the three neighbours in the next row. */
static inline uint32_t bucket_below(struct ring ring, uint32_t bucket) {
    return (bucket + ring.stride - 1) & ring.mask;
}

static inline struct cd_point point_at(struct units units, size_t i) {
    return (struct cd_point){units.x[i], units.y[i]};
}

/* Rounds the count up to whole vectors. */
static inline void find_buckets(struct units units, size_t first, size_t count, struct ring ring,
                                uint32_t *restrict buckets) {
    typedef uint32_t words
        __attribute__((vector_size(LANES * sizeof(uint32_t)), aligned(4), may_alias));
    for (size_t i = 0; i < count; i += LANES) {
        words columns;
        words rows;
        cells_of(&units.x[first + i], ring.scale, (uint32_t *)&columns);
        cells_of(&units.y[first + i], ring.scale, (uint32_t *)&rows);
        *(words *)&buckets[i] = (rows * ring.stride + columns) & ring.mask;
    }
}

#endif
