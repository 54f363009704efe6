/* Arrays in depth-first order, so that every subtree is one range of places.
 *
 *   changed: [64 bits][64 bits] ...    nodes: [local, its world, its parent's, end of range] ...
 *   worlds:  [identity][those with a mesh ...][the others ...]
 *
 * It jumps from one changed node to the next and recomputes that range, touching nothing else.
 * Nodes with no mesh below them are in no range. Drawing streams through the meshes' transforms
 * alone. Reparenting breaks the ranges, so it then follows links between the nodes, which stay in
 * their places, and sorts again once the hierarchy has come to rest. Its lead is smallest where
 * most of the scene moves. */
#include "node_lines.h"

enum { MESH_IDS = OWN_LISTS, LIST_COUNT };
enum { WORD_BITS = 64, LOOKAHEAD = 32 };
/* Without reparenting. By then, links have cost about as much more than ranges as a sort does. */
enum { FRAMES_BEFORE_SORTING = 64 };

#define UNLINKED UINT32_MAX

struct scene {
    struct flat flat;
    uint64_t *changed;
    size_t words;
    size_t needed_end; /* no mesh depends on the places from here on */
    size_t quiet_frames;
    bool all_changed;
};

/* Links the nodes with a mesh and their ancestors, and returns how many those are. 0 means none. */
static size_t link_needed(const struct flat *flat) {
    const uint32_t *parent_at = list_of(flat, PARENT_AT);
    size_t bytes = flat->places * sizeof(uint32_t);
    uint32_t *first_child = memset(list_of(flat, FIRST_CHILD), 0, bytes);
    uint32_t *next_sibling = memset(list_of(flat, NEXT_SIBLING), 0xff, bytes);
    size_t needed = 0;
    for (size_t place = flat->places - 1; place > 0; place--) {
        uint32_t node = flat->has_mesh[list_of(flat, ID_AT)[place]] ? (uint32_t)place : 0;
        for (; node && next_sibling[node] == UNLINKED; node = parent_at[node], needed++) {
            next_sibling[node] = first_child[parent_at[node]];
            first_child[parent_at[node]] = node;
        }
    }
    return needed;
}

/* The places from `needed_end` on go to the nodes that are not linked. */
static void order_depth_first(const struct flat *flat, size_t needed_end) {
    const uint32_t *first_child = list_of(flat, FIRST_CHILD);
    const uint32_t *next_sibling = list_of(flat, NEXT_SIBLING);
    uint32_t node = 0;
    for (size_t place = 1; place < needed_end; place++) {
        if (first_child[node]) {
            node = first_child[node];
        } else {
            while (!next_sibling[node]) {
                node = list_of(flat, PARENT_AT)[node];
            }
            node = next_sibling[node];
        }
        list_of(flat, OLD_PLACE_AT)[place] = node;
    }
    for (size_t old = 1, place = needed_end; place < flat->places; old++) {
        list_of(flat, OLD_PLACE_AT)[place] = (uint32_t)old;
        place += next_sibling[old] == UNLINKED;
    }
}

static void sort_depth_first(struct scene *scene) {
    struct flat *flat = &scene->flat;
    scene->needed_end = 1 + link_needed(flat);
    order_depth_first(flat, scene->needed_end);
    flat_reorder(flat);

    const uint32_t *parent_at = list_of(flat, PARENT_AT);
    struct node *nodes = nodes_of(flat);
    nodes[0] = (struct node){0};
    uint32_t meshes = 0;
    for (uint32_t place = 1; place < scene->needed_end; place++) {
        uint32_t id = list_of(flat, ID_AT)[place];
        bool has_mesh = flat->has_mesh[id];
        list_of(flat, MESH_IDS)[meshes] = id;
        meshes += has_mesh;
        nodes[place].world = has_mesh ? meshes : (uint32_t)flat->mesh_count + place - meshes;
        nodes[place].parent_world = nodes[parent_at[place]].world;
        nodes[place].end = place + 1;
    }
    for (size_t place = scene->needed_end; place < flat->places; place++) {
        nodes[place].world = (uint32_t)place;
    }
    for (size_t place = scene->needed_end - 1; place > 0; place--) {
        uint32_t *end = &nodes[parent_at[place]].end;
        *end = *end > nodes[place].end ? *end : nodes[place].end;
    }
    scene->all_changed = true;
}

static inline void recompute(const struct flat *flat, size_t first, size_t end) {
    struct cd_transform *worlds = flat->worlds;
    const struct node *nodes = nodes_of(flat);
    for (const struct node *node = nodes + first; node < nodes + end; node++) {
        compose(&worlds[node->world], &worlds[node->parent_world], &node->local);
    }
}

/* It also clears the marks, except those past `needed_end`, which no range holds. */
static void recompute_changed_ranges(const struct scene *scene) {
    const struct flat flat = scene->flat;
    size_t done = 0; /* the end of the last range; what changed inside it is covered */
    for (size_t word = 0; word * WORD_BITS < scene->needed_end; word++) {
        size_t base = word * WORD_BITS;
        uint64_t changed = scene->changed[word];
        scene->changed[word] = 0;
        while (changed && done < base + WORD_BITS) {
            uint64_t bits = changed & UINT64_MAX << (done > base ? done - base : 0);
            size_t first = bits ? base + (size_t)__builtin_ctzll(bits) : SIZE_MAX;
            if (first >= scene->needed_end) {
                break;
            }
            done = nodes_of(&flat)[first].end;
            recompute(&flat, first, done);
        }
    }
}

/* False if so much has changed that recomputing all is quicker. */
static bool recompute_changed_subtrees(const struct scene *scene) {
    const struct flat *flat = &scene->flat;
    uint32_t *queue = list_of(flat, QUEUE);
    size_t roots = 0;
    for (size_t word = 0; word < scene->words; word++) {
        for (uint64_t bits = scene->changed[word]; bits; bits &= bits - 1) {
            queue[roots++] = (uint32_t)(word * WORD_BITS) + (uint32_t)__builtin_ctzll(bits);
        }
    }
    return roots <= flat->places / 8 && recompute_linked(flat, roots, flat->places / 4 * 3);
}

static void mark_changed(const struct scene *scene, uint32_t place) {
    scene->changed[place / WORD_BITS] |= UINT64_C(1) << place % WORD_BITS;
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, const struct cd_node *nodes,
                    size_t count) {
    struct scene *scene = cd_allocate(allocator, 1, sizeof *scene);
    if (!scene) {
        return NULL;
    }
    scene->words = count / WORD_BITS + 1;
    scene->changed = cd_allocate_zeroed(allocator, scene->words, sizeof *scene->changed);
    if (!flat_fill(&scene->flat, allocator, nodes, count, LIST_COUNT, sizeof(struct node)) ||
        !scene->changed) {
        destroy(scene);
        return NULL;
    }
    sort_depth_first(scene);
    return scene;
}

static void set_locals(void *state, const uint32_t *ids, const struct cd_transform *locals,
                       size_t count) {
    struct scene *shared = state;
    shared->all_changed |= count > shared->flat.places / 2; /* so marks would save nothing */
    const struct scene scene = *shared;
    const uint32_t *places = list_of(&scene.flat, PLACE_OF);
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) {
            __builtin_prefetch(&places[ids[i + LOOKAHEAD]]);
            __builtin_prefetch(&nodes_of(&scene.flat)[places[ids[i + LOOKAHEAD / 2]]], 1);
        }
        uint32_t place = places[ids[i]];
        nodes_of(&scene.flat)[place].local = locals[i];
        if (!scene.all_changed) {
            mark_changed(&scene, place);
        }
    }
}

static void reparent(void *state, const struct cd_adoption *adoptions, size_t count) {
    struct scene *scene = state;
    struct flat *flat = &scene->flat;
    if (count > 0 && flat->in_order) {
        link_all_nodes(flat);
        flat->in_order = false;
        scene->all_changed = true; /* nodes that were in no range have no world transform yet */
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t place = place_of(flat, adoptions[i].node);
        unlink_node(flat, place);
        link_node(flat, place, place_of(flat, adoptions[i].parent));
        mark_changed(scene, place);
        scene->quiet_frames = 0;
    }
}

static size_t draw(void *state, struct cd_row view, struct cd_draw *draws) {
    struct scene *scene = state;
    if (!scene->flat.in_order && ++scene->quiet_frames > FRAMES_BEFORE_SORTING) {
        sort_depth_first(scene);
    }
    if (scene->flat.in_order && !scene->all_changed) {
        recompute_changed_ranges(scene);
    } else {
        if (scene->flat.in_order) {
            recompute(&scene->flat, 1, scene->needed_end);
        } else if (scene->all_changed || !recompute_changed_subtrees(scene)) {
            recompute_all_linked(&scene->flat);
        }
        scene->all_changed = false;
        memset(scene->changed, 0, scene->words * sizeof *scene->changed);
    }

    const struct flat flat = scene->flat;
    for (size_t i = 0; i < flat.mesh_count; i++) {
        draws[i] = cd_draw_for(list_of(&flat, MESH_IDS)[i], &flat.worlds[1 + i], view);
    }
    return flat.mesh_count;
}

static void destroy(void *state) {
    struct scene *scene = state;
    flat_release(&scene->flat);
    cd_release(scene->flat.allocator, scene->changed, scene->words, sizeof *scene->changed);
    cd_release(scene->flat.allocator, scene, 1, sizeof *scene);
}

static const struct cd_scenegraph_operations operations = {
    .create = create,
    .set_locals = set_locals,
    .reparent = reparent,
    .draw = draw,
    .destroy = destroy,
};

CD_VARIANT(scenegraph, flat_ranges, operations, .kind = CD_TUNED,
           .summary = "depth-first arrays; only the ranges of changed subtrees are touched",
           .loses = "Its lead is smallest where most of the scene moves",
           .phrase = "flat arrays with dirty ranges");
