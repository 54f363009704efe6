/* The contract of `scenegraph`: a forest of nodes with local transforms, and the world transforms
 * of those that have a mesh. A node's id is its index in the array that it was created from. The
 * forest may be of any depth, and parents need not come before their children.
 * Verification uses transforms whose products are exact, so any order of arithmetic passes. */
#ifndef CACHEDUEL_SCENEGRAPH_H
#define CACHEDUEL_SCENEGRAPH_H

#include "variant.h"

#define CD_NO_PARENT UINT32_MAX

struct cd_row {
    float at[4];
};

/* An affine transform: the top three rows of a matrix whose last is 0 0 0 1. */
struct cd_transform {
    struct cd_row rows[3];
};

/* What a root's transform is composed with. */
static const struct cd_transform cd_identity = {{{{1, 0, 0, 0}}, {{0, 1, 0, 0}}, {{0, 0, 1, 0}}}};

struct cd_node {
    struct cd_transform local;
    uint32_t parent;
    bool has_mesh;
};

struct cd_adoption {
    uint32_t node, parent;
};

/* What a renderer sorts by: the depth row of a mesh's model-view matrix. It takes the whole world
 * transform to compute. */
struct cd_draw {
    struct cd_row depth;
    uint32_t node;
};

struct cd_scenegraph_operations {
    /* NULL if out of memory. */
    void *(*create)(const struct cd_allocator *allocator, const struct cd_node *nodes,
                    size_t count);
    /* Ids may repeat, and the last one counts. */
    void (*set_locals)(void *state, const uint32_t *ids, const struct cd_transform *locals,
                       size_t count);
    /* In order. None makes a cycle, and each node keeps its local transform. */
    void (*reparent)(void *state, const struct cd_adoption *adoptions, size_t count);
    /* Writes cd_draw_for each node that has a mesh, in any order, and returns their number. */
    size_t (*draw)(void *state, struct cd_row view, struct cd_draw *draws);
    void (*destroy)(void *state);
};

/* In the vector types of GCC and Clang, as any engine's maths library would be. */
static inline struct cd_row cd_row_times(const struct cd_row *row,
                                         const struct cd_transform *transform) {
    typedef float floats __attribute__((vector_size(sizeof *row), aligned(4), may_alias));
    typedef int32_t ints __attribute__((vector_size(sizeof *row)));
    const floats *rows = (const floats *)transform->rows;
    floats factors = *(const floats *)row;
    floats offset = (floats)((ints)factors & (ints){0, 0, 0, -1});
    struct cd_row product;
    *(floats *)&product =
        (factors[0] * rows[0] + factors[1] * rows[1]) + (factors[2] * rows[2] + offset);
    return product;
}

static inline struct cd_transform cd_compose(const struct cd_transform *parent,
                                             const struct cd_transform *local) {
    return (struct cd_transform){{cd_row_times(&parent->rows[0], local),
                                  cd_row_times(&parent->rows[1], local),
                                  cd_row_times(&parent->rows[2], local)}};
}

static inline struct cd_draw cd_draw_for(uint32_t node, const struct cd_transform *world,
                                         struct cd_row view) {
    return (struct cd_draw){cd_row_times(&view, world), node};
}

#endif
