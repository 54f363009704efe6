/* The contract of `collision`: every pair of units that are closer than a radius, each frame.
 * A unit is its index in the frame's array. Units keep their index from frame to frame, except
 * that the last one takes the place of one that leaves, which looks like a jump. */
#ifndef CACHEDUEL_COLLISION_H
#define CACHEDUEL_COLLISION_H

#include "variant.h"

struct cd_point {
    float x, y; /* finite */
};

struct cd_pair {
    uint32_t a, b; /* either way round */
};

/* `count` goes on rising when `items` is full, so that the caller learns how much room to make.
 * Items from `count` to `capacity` may be overwritten. */
struct cd_pairs {
    struct cd_pair *items;
    size_t count, capacity;
};

struct cd_collision_setup {
    size_t capacity; /* the most units in any frame */
    float radius;
    struct cd_point low, high; /* a hint: most units are inside this box, but any may be outside */
    unsigned threads;          /* that a variant may use */
};

struct cd_collision_operations {
    /* NULL if out of memory. */
    void *(*create)(const struct cd_allocator *allocator, const struct cd_collision_setup *setup);
    /* Brings the index up to date and adds each pair for which cd_are_near holds, once, in any
     * order. `pairs` arrives empty. False if out of memory. */
    bool (*find_pairs)(void *state, const struct cd_point *points, size_t count,
                       struct cd_pairs *pairs);
    void (*destroy)(void *state);
    bool uses_threads;
};

/* If this holds, the units are less than `radius` apart on each axis, with no rounding error. */
static inline bool cd_are_near(struct cd_point a, struct cd_point b, float radius) {
    float dx = a.x - b.x;
    float dy = a.y - b.y;
    return dx * dx + dy * dy < radius * radius;
}

static inline void cd_add_pair(struct cd_pairs *pairs, uint32_t a, uint32_t b) {
    if (pairs->count < pairs->capacity) {
        pairs->items[pairs->count] = (struct cd_pair){a, b};
    }
    pairs->count++;
}

/* A position with its unit, for variants that reorder positions. */
struct cd_unit {
    struct cd_point point;
    uint32_t id;
};

/* Tests one unit against those from `first` up to `end`. */
static inline void cd_pair_with_run(struct cd_pairs *pairs, struct cd_unit unit,
                                    const struct cd_unit *first, const struct cd_unit *end,
                                    float radius) {
    for (const struct cd_unit *other = first; other < end; other++) {
        if (cd_are_near(unit.point, other->point, radius)) {
            cd_add_pair(pairs, unit.id, other->id);
        }
    }
}

#endif
