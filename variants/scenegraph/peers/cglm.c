/* `flat_dirty` with cglm's aligned 4×4 matrices and its SIMD products.
 *
 *   by id: locals, worlds: [mat4] ...   parent, dirty    order: the ids, parents first
 *
 * cglm keeps columns and the contract rows, so each matrix stands for its transpose, and products
 * are taken the other way round. cglm's affine product, glm_mul, would need every matrix to be
 * transposed on its way in and out, which costs more than it saves. It loses by the fourth row, and
 * by testing every node. */
#include "scenegraph/scenegraph.h"

#undef __FMA__ /* with it, cglm fuses its products, and rounds otherwise than the contract */
#include <cglm/mat4.h>
#include <cglm/version.h>

enum { PARENT, ORDER, PLACE, MESHES, LIST_COUNT };

/* One more node stands for the parent of all roots. */
struct scene {
    const struct cd_allocator *allocator;
    mat4 *locals, *worlds;
    uint32_t *parents, *order, *places, *meshes;
    bool *dirty;
    size_t count, mesh_count;
    bool in_order;
};

static void set_local(const struct scene *scene, uint32_t id, const struct cd_transform *local) {
    memcpy(scene->locals[id], local, sizeof *local);
    scene->dirty[id] = true;
}

static void set_parent(const struct scene *scene, uint32_t id, uint32_t parent) {
    scene->parents[id] = parent == CD_NO_PARENT ? (uint32_t)scene->count : parent;
    scene->dirty[id] = true;
}

/* As near to the order of ids as may be. Places count from 1. */
static void sort_parents_first(struct scene *scene) {
    memset(scene->places, 0, scene->count * sizeof *scene->places);
    uint32_t placed = 0;
    for (uint32_t id = 0; id < scene->count; id++) {
        for (uint32_t up = id; up < scene->count && !scene->places[up]; up = scene->parents[up]) {
            placed++;
        }
        for (uint32_t up = id, place = placed; up < scene->count && !scene->places[up];
             up = scene->parents[up]) {
            scene->places[up] = place;
            scene->order[--place] = up;
        }
    }
    scene->in_order = true;
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, const struct cd_node *nodes,
                    size_t count) {
    struct scene *scene = cd_allocate(allocator, 1, sizeof *scene);
    if (!scene) {
        return NULL;
    }
    *scene = (struct scene){.allocator = allocator, .count = count};
    scene->locals = cd_allocate_aligned(allocator, count + 1, sizeof(mat4), CD_CACHE_LINE);
    scene->worlds = cd_allocate_aligned(allocator, count + 1, sizeof(mat4), CD_CACHE_LINE);
    scene->parents = cd_allocate_zeroed(allocator, count + 1, LIST_COUNT * sizeof(uint32_t));
    scene->dirty = cd_allocate_zeroed(allocator, count + 1, sizeof *scene->dirty);
    if (!scene->locals || !scene->worlds || !scene->parents || !scene->dirty) {
        destroy(scene);
        return NULL;
    }
    scene->order = scene->parents + ORDER * (count + 1);
    scene->places = scene->parents + PLACE * (count + 1);
    scene->meshes = scene->parents + MESHES * (count + 1);
    glm_mat4_identity_array(scene->locals, count);
    glm_mat4_identity(scene->worlds[count]);
    for (uint32_t id = 0; id < count; id++) {
        set_local(scene, id, &nodes[id].local);
        set_parent(scene, id, nodes[id].parent);
        scene->meshes[scene->mesh_count] = id;
        scene->mesh_count += nodes[id].has_mesh;
    }
    return scene;
}

static void set_locals(void *state, const uint32_t *ids, const struct cd_transform *locals,
                       size_t count) {
    const struct scene scene = *(const struct scene *)state;
    for (size_t i = 0; i < count; i++) {
        set_local(&scene, ids[i], &locals[i]);
    }
}

static void reparent(void *state, const struct cd_adoption *adoptions, size_t count) {
    struct scene *scene = state;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = adoptions[i].node;
        set_parent(scene, id, adoptions[i].parent);
        scene->in_order &= scene->places[scene->parents[id]] < scene->places[id];
    }
}

static size_t draw(void *state, struct cd_row view, struct cd_draw *draws) {
    if (!((struct scene *)state)->in_order) {
        sort_parents_first(state);
    }
    const struct scene scene = *(const struct scene *)state;
    for (size_t place = 0; place < scene.count; place++) {
        uint32_t id = scene.order[place];
        uint32_t parent = scene.parents[id];
        if (scene.dirty[id] | scene.dirty[parent]) {
            glm_mat4_mul(scene.locals[id], scene.worlds[parent], scene.worlds[id]);
            scene.dirty[id] = true;
        }
    }
    memset(scene.dirty, 0, scene.count * sizeof *scene.dirty);

    vec4 row;
    memcpy(row, &view, sizeof view);
    for (size_t i = 0; i < scene.mesh_count; i++) {
        vec4 depth;
        glm_mat4_mulv(scene.worlds[scene.meshes[i]], row, depth);
        memcpy(&draws[i].depth, depth, sizeof depth);
        draws[i].node = scene.meshes[i];
    }
    return scene.mesh_count;
}

static void destroy(void *state) {
    struct scene *scene = state;
    size_t count = scene->count + 1;
    cd_release(scene->allocator, scene->locals, count, sizeof(mat4));
    cd_release(scene->allocator, scene->worlds, count, sizeof(mat4));
    cd_release(scene->allocator, scene->parents, count, LIST_COUNT * sizeof(uint32_t));
    cd_release(scene->allocator, scene->dirty, count, sizeof *scene->dirty);
    cd_release(scene->allocator, scene, 1, sizeof *scene);
}

static const struct cd_scenegraph_operations operations = {
    .create = create,
    .set_locals = set_locals,
    .reparent = reparent,
    .draw = draw,
    .destroy = destroy,
};

CD_VARIANT(scenegraph, cglm, operations, .kind = CD_PEER,
           .summary = "flat arrays of cglm's matrices, with dirty flags",
           .library = "cglm " CD_TEXT(CGLM_VERSION_MAJOR) "." CD_TEXT(
               CGLM_VERSION_MINOR) "." CD_TEXT(CGLM_VERSION_PATCH),
           .loses = "It tests every node in every frame",
           .phrase = "flat arrays of cglm's matrices");
