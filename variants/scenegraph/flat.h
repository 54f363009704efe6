/* A scene as arrays in which parents are computed before their children. A node's index in them is
 * its place. Place 0 is the parent of all roots, and has the identity for its world transform. */
#ifndef CACHEDUEL_SCENEGRAPH_FLAT_H
#define CACHEDUEL_SCENEGRAPH_FLAT_H

#include "scenegraph.h"

/* Those before OWN_LISTS serve this header; a variant numbers any of its own from there. */
enum { PARENT_AT, ID_AT, PLACE_OF, FIRST_CHILD, NEXT_SIBLING, OLD_PLACE_AT, OWN_LISTS };

struct flat {
    const struct cd_allocator *allocator;
    size_t places; /* one more than there are nodes */
    struct cd_transform *locals, *worlds;
    size_t local_bytes; /* from one to the next. `worlds` has as much room, and is packed. */
    bool *has_mesh;     /* by id */
    size_t mesh_count;
    uint32_t *lists; /* each has a number for each place */
    size_t list_count, list_bytes;
    bool in_order;
};

static inline uint32_t *list_of(const struct flat *flat, size_t list) {
    return flat->lists + list * (flat->list_bytes / sizeof *flat->lists);
}

static inline struct cd_transform *spaced(const struct flat *flat, struct cd_transform *transforms,
                                          size_t place) {
    return (struct cd_transform *)((char *)transforms + place * flat->local_bytes);
}

static inline uint32_t place_of(const struct flat *flat, uint32_t id) {
    return id == CD_NO_PARENT ? 0 : list_of(flat, PLACE_OF)[id];
}

/* Leaves the nodes in the order of their ids, and not `in_order`. Call flat_release either way. */
static inline bool flat_fill(struct flat *flat, const struct cd_allocator *allocator,
                             const struct cd_node *nodes, size_t count, size_t list_count,
                             size_t local_bytes) {
    size_t places = count + 1;
    *flat = (struct flat){.allocator = allocator,
                          .places = places,
                          .local_bytes = local_bytes,
                          .list_count = list_count,
                          .list_bytes = cd_staggered_stride(places * sizeof(uint32_t))};
    flat->locals = cd_allocate_aligned(allocator, places, local_bytes, CD_CACHE_LINE);
    flat->worlds = cd_allocate_aligned(allocator, places, local_bytes, CD_CACHE_LINE);
    flat->has_mesh = cd_allocate(allocator, places, sizeof *flat->has_mesh);
    flat->lists = cd_allocate_zeroed(allocator, list_count, flat->list_bytes);
    if (!flat->locals || !flat->worlds || !flat->has_mesh || !flat->lists) {
        return false;
    }
    for (uint32_t id = 0; id < count; id++) {
        *spaced(flat, flat->locals, id + 1) = nodes[id].local;
        flat->has_mesh[id] = nodes[id].has_mesh;
        flat->mesh_count += nodes[id].has_mesh;
        list_of(flat, PARENT_AT)[id + 1] =
            nodes[id].parent == CD_NO_PARENT ? 0 : nodes[id].parent + 1;
        list_of(flat, ID_AT)[id + 1] = id;
        list_of(flat, PLACE_OF)[id] = id + 1;
    }
    return true;
}

static inline void flat_release(const struct flat *flat) {
    cd_release(flat->allocator, flat->locals, flat->places, flat->local_bytes);
    cd_release(flat->allocator, flat->worlds, flat->places, flat->local_bytes);
    cd_release(flat->allocator, flat->has_mesh, flat->places, sizeof *flat->has_mesh);
    cd_release(flat->allocator, flat->lists, flat->list_count, flat->list_bytes);
}

/* Moves the nodes into the order in OLD_PLACE_AT. All world transforms are lost. */
static inline void flat_reorder(struct flat *flat) {
    const uint32_t *old_place_at = list_of(flat, OLD_PLACE_AT);
    uint32_t *parent_at = list_of(flat, PARENT_AT);
    uint32_t *id_at = list_of(flat, ID_AT);
    uint32_t *ids = list_of(flat, FIRST_CHILD); /* those two are free again */
    uint32_t *parents = list_of(flat, NEXT_SIBLING);
    for (uint32_t place = 1; place < flat->places; place++) {
        uint32_t old = old_place_at[place];
        *spaced(flat, flat->worlds, place) = *spaced(flat, flat->locals, old);
        ids[place] = id_at[old];
        list_of(flat, PLACE_OF)[id_at[old]] = place;
    }
    for (size_t place = 1; place < flat->places; place++) {
        uint32_t old = old_place_at[place];
        parents[place] = parent_at[old] ? place_of(flat, id_at[parent_at[old]]) : 0;
    }
    memcpy(id_at + 1, ids + 1, (flat->places - 1) * sizeof *ids);
    memcpy(parent_at + 1, parents + 1, (flat->places - 1) * sizeof *parents);
    struct cd_transform *locals = flat->worlds;
    flat->worlds = flat->locals;
    flat->locals = locals;
    flat->worlds[0] = cd_identity;
    flat->in_order = true;
}

#endif
