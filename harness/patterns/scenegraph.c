/* The workload of `scenegraph`. Every node has a level, and its parent is on the level above, so
 * reparenting never makes a cycle or changes how deep the scene is. */
#include "scenegraph/scenegraph.h"
#include "base/random.h"
#include "patterns/frame_queue.h"
#include "patterns/workload.h"

#include <math.h>
#include <stdlib.h>

enum { MOVING, REPARENT, MESHES };

static const struct parameter parameters[] = {
    [MOVING] = {"moving", "the fraction of nodes whose local transform changes in a frame",
                PARAMETER_REAL, .default_value = 0.01, .most = 1, .corners = {0.3, 1}},
    [REPARENT] = {"reparent", "the fraction of nodes that move to another parent in a frame",
                  PARAMETER_REAL, .default_value = 0, .most = 1, .corners = {0.01, 1}},
    [MESHES] = {"meshes", "the fraction of nodes that have a mesh", PARAMETER_REAL,
                .default_value = 0.5, .most = 1, .corners = {0, 1}},
};

enum { FOREST, WIDE, DEEP, EDGE_CASES };

static const struct scenario scenarios[] = {
    [FOREST] = {"forest", "trees of 64 nodes on six levels", .headline = true},
    [WIDE] = {"wide", "one root, the square root of n groups under it, and the rest under those"},
    [DEEP] = {"deep", "a chain, two nodes wide and n/2 deep"},
    [EDGE_CASES] = {"edge_cases",
                    "any shape, children before parents, new roots, repeated ids, scaling, shear",
                    .edge_cases = true},
};

static const struct preset_sweep sweeps[] = {
    {"forest", "moving", .quick = "0.1,0.3,1", .full = "0.001"},
    {"forest", "reparent", .quick = "0.001"},
};

enum { ROTATIONS = 64 };

/* In edge cases, this many nodes may scale, shear and flatten. Each takes 4 of a float's 24 bits
 * from those below it, and more of them would make products round. */
enum { DISTORTING_NODES = 2 };

struct world {
    struct cd_node *nodes;
    uint32_t *level_of;
    uint32_t *by_level;     /* the ids, level after level */
    uint32_t *level_starts; /* in `by_level` */
    struct cd_adoption *past_adoptions;
    size_t past_adoption_count;
    struct cd_transform rotations[ROTATIONS];
};

/* Followed by its locals, ids and adoptions. */
struct frame {
    struct cd_row view;
    uint32_t moves, adoptions;
};

struct run {
    const struct workload_context *context;
    struct cd_scenegraph_operations variant;
    void *state;
    struct random random;
    struct frame_queue queue;
    uint32_t *order, *parents;
    double moves_owed, adoptions_owed;
    struct cd_draw *draws;
    size_t drawn;
};

/* Quarter turns and mirrors. With offsets and a view in quarters, no product or sum is ever
 * rounded, so a maths library gets the same bits in whatever order it takes them. */
static struct cd_transform random_rotation(struct random *random) {
    uint32_t axes[3];
    random_permutation(random, axes, 3);
    struct cd_transform rotation = {0};
    for (size_t i = 0; i < 3; i++) {
        rotation.rows[i].at[axes[i]] = random_chance(random, 0.5) ? 1 : -1;
    }
    return rotation;
}

static struct cd_transform random_local(const struct trial *trial, const struct world *world,
                                        size_t id, struct random *random) {
    uint64_t bits = random_bits(random);
    struct cd_transform local = world->rotations[bits % ROTATIONS];
    for (size_t axis = 0; axis < 3; axis++) {
        bits >>= 16;
        local.rows[axis].at[3] = (float)(bits & 31) / 4 - 4;
    }
    for (size_t i = 0; trial->scenario->edge_cases && id < DISTORTING_NODES && i < 9; i++) {
        local.rows[i / 3].at[i % 3] = (float)random_below(random, 9) / 2 - 2;
    }
    return local;
}

/* The size of a tree's level, or 0 once the next tree begins. */
static size_t level_size(const struct trial *trial, size_t level) {
    static const size_t tree[] = {1, 3, 8, 16, 20, 16, 0};
    if (trial->scenario == &scenarios[WIDE]) {
        const size_t wide[] = {1, (size_t)sqrt((double)trial->n), trial->n};
        return wide[size_min(level, 2)];
    }
    return trial->scenario == &scenarios[DEEP] ? 2 : tree[size_min(level, 6)];
}

static void grow_levels(const struct trial *trial, struct world *world, struct random *random) {
    size_t above = 0; /* the first id of the level above */
    for (size_t first = 0, level = 0; first < trial->n; level++) {
        level = level_size(trial, level) ? level : 0;
        size_t end = size_min(trial->n, first + level_size(trial, level));
        for (size_t id = first; id < end; id++) {
            world->nodes[id].parent =
                level ? (uint32_t)(above + random_below(random, first - above)) : CD_NO_PARENT;
            world->level_of[id] = (uint32_t)level;
            world->level_starts[level + 2]++;
        }
        above = first;
        first = end;
    }
    for (size_t level = 2; level < trial->n + 2; level++) {
        world->level_starts[level] += world->level_starts[level - 1];
    }
    for (uint32_t id = 0; id < trial->n; id++) {
        world->by_level[world->level_starts[world->level_of[id] + 1]++] = id;
    }
}

static uint32_t random_node_on(const struct world *world, size_t level, struct random *random) {
    size_t first = world->level_starts[level];
    return world->by_level[first + random_below(random, world->level_starts[level + 1] - first)];
}

/* The steady state of any reparenting, however slow: every node has moved since the scene was
 * loaded, to anywhere on the level above. */
static void scatter_parents(const struct trial *trial, struct world *world, struct random *random) {
    world->past_adoptions = must_allocate(trial->n, sizeof *world->past_adoptions);
    for (uint32_t id = 0; id < trial->n; id++) {
        if (world->level_of[id] > 0) {
            world->past_adoptions[world->past_adoption_count++] =
                (struct cd_adoption){id, random_node_on(world, world->level_of[id] - 1, random)};
        }
    }
}

static void *make_world(const struct trial *trial) {
    struct random random = random_stream(trial->seed, "scene");
    struct world world = {.nodes = must_allocate(trial->n, sizeof *world.nodes),
                          .level_of = must_allocate(trial->n, sizeof *world.level_of),
                          .by_level = must_allocate(trial->n, sizeof *world.by_level),
                          .level_starts = must_allocate(trial->n + 2, sizeof *world.level_starts)};
    for (size_t i = 0; i < ROTATIONS; i++) {
        world.rotations[i] = random_rotation(&random);
    }
    for (size_t id = 0; id < trial->n; id++) {
        world.nodes[id].local = random_local(trial, &world, id, &random);
        world.nodes[id].has_mesh = random_chance(&random, trial->values[MESHES]);
    }
    if (trial->scenario->edge_cases) {
        random_permutation(&random, world.by_level, trial->n);
        for (size_t i = 0; i < trial->n; i++) {
            bool root = i == 0 || random_chance(&random, 0.1);
            world.nodes[world.by_level[i]].parent =
                root ? CD_NO_PARENT : world.by_level[random_below(&random, i)];
        }
    } else {
        grow_levels(trial, &world, &random);
        if (trial->values[REPARENT] > 0) {
            scatter_parents(trial, &world, &random);
        }
    }
    return must_copy(&world, 1, sizeof world);
}

static void free_world(void *opaque) {
    struct world *world = opaque;
    free(world->nodes);
    free(world->level_of);
    free(world->by_level);
    free(world->level_starts);
    free(world->past_adoptions);
    free(world);
}

static void *open_run(const struct workload_context *context) {
    const struct world *world = context->world;
    size_t n = context->trial->n;
    struct run run = {.context = context, .random = random_stream(context->trial->seed, "frames")};
    run.variant = *(const struct cd_scenegraph_operations *)context->variant->operations;
    run.state = run.variant.create(context->allocator, world->nodes, n);
    if (!run.state) {
        return NULL;
    }
    run.order = must_copy(world->by_level, n, sizeof *run.order);
    run.parents = must_allocate(n, sizeof *run.parents);
    for (size_t id = 0; id < n; id++) {
        run.parents[id] = world->nodes[id].parent;
    }
    for (size_t i = 0; i < world->past_adoption_count; i++) {
        run.parents[world->past_adoptions[i].node] = world->past_adoptions[i].parent;
    }
    if (world->past_adoption_count > 0) {
        run.variant.reparent(run.state, world->past_adoptions, world->past_adoption_count);
    }
    return must_copy(&run, 1, sizeof run);
}

/* The first frame computes every transform. */
static size_t settling_frames(const struct trial *trial) {
    return !trial->scenario->edge_cases;
}

static struct cd_transform *locals_of(const struct frame *frame) {
    return (struct cd_transform *)(frame + 1);
}

static uint32_t *ids_of(const struct frame *frame) {
    return (uint32_t *)(locals_of(frame) + frame->moves);
}

static struct cd_adoption *adoptions_of(const struct frame *frame) {
    return (struct cd_adoption *)(ids_of(frame) + frame->moves);
}

/* Another node on the level above. A root, or a node with no other choice, keeps its parent. */
static uint32_t pick_level_parent(struct run *run, uint32_t node) {
    const struct world *world = run->context->world;
    uint32_t level = world->level_of[node];
    size_t choices = level ? world->level_starts[level] - world->level_starts[level - 1] : 0;
    uint32_t parent = run->parents[node];
    while (choices > 1 && parent == run->parents[node]) {
        parent = random_node_on(world, level - 1, &run->random);
    }
    return parent;
}

/* Any node that is not below it; otherwise it becomes a root. */
static uint32_t pick_any_parent(struct run *run, uint32_t node) {
    uint32_t parent = (uint32_t)random_below(&run->random, run->context->trial->n);
    uint32_t ancestor = parent;
    while (ancestor != CD_NO_PARENT && ancestor != node) {
        ancestor = run->parents[ancestor];
    }
    return ancestor == node ? CD_NO_PARENT : parent;
}

static void write_frame(struct run *run, struct frame *frame) {
    const struct trial *trial = run->context->trial;
    struct random *random = &run->random;
    bool edge_cases = trial->scenario->edge_cases;
    for (size_t i = 0; i < 4; i++) {
        frame->view.at[i] = edge_cases ? (float)random_below(random, 17) / 4 - 2
                                       : (float)(1 + random_below(random, 8)) / 4;
    }
    frame->moves = (uint32_t)take_owed(&run->moves_owed, trial->values[MOVING] * (double)trial->n);
    frame->adoptions =
        (uint32_t)take_owed(&run->adoptions_owed, trial->values[REPARENT] * (double)trial->n);
    if (edge_cases) {
        frame->moves = (uint32_t)random_below(
            random, 1 + (random_chance(random, 0.2) ? 2 * trial->n : size_min(trial->n, 3)));
        frame->adoptions = random_chance(random, 0.3)
                               ? (uint32_t)random_below(random, 1 + size_min(trial->n, 4))
                               : 0;
    }
    for (size_t i = 0; i < frame->moves; i++) {
        ids_of(frame)[i] = random_draw(random, run->order, edge_cases ? 0 : i, trial->n);
        locals_of(frame)[i] = random_local(trial, run->context->world, ids_of(frame)[i], random);
    }
    for (size_t i = 0; i < frame->adoptions; i++) {
        uint32_t node = random_draw(random, run->order, edge_cases ? 0 : i, trial->n);
        run->parents[node] = edge_cases ? pick_any_parent(run, node) : pick_level_parent(run, node);
        adoptions_of(frame)[i] = (struct cd_adoption){node, run->parents[node]};
    }
}

static size_t prepare(void *opaque, size_t wanted) {
    struct run *run = opaque;
    const struct trial *trial = run->context->trial;
    size_t most_moves = trial->scenario->edge_cases
                            ? 2 * trial->n
                            : (size_t)(trial->values[MOVING] * (double)trial->n) + 1;
    size_t most_adoptions = (size_t)(trial->values[REPARENT] * (double)trial->n) + 4;
    run->draws = buffer_reserve(run->context->output, trial->n, sizeof *run->draws);
    size_t count = frame_queue_load(
        &run->queue, run->context->input, wanted,
        sizeof(struct frame) + most_moves * (sizeof(struct cd_transform) + sizeof(uint32_t)) +
            most_adoptions * sizeof(struct cd_adoption));
    for (size_t i = 0; i < count; i++) {
        write_frame(run, frame_queue_at(&run->queue, i));
    }
    return count;
}

static bool play(void *opaque, size_t frames) {
    struct run *run = opaque;
    while (frames-- > 0) {
        const struct frame *frame = frame_queue_advance(&run->queue);
        begin_phase(run->context, "set_locals");
        run->variant.set_locals(run->state, ids_of(frame), locals_of(frame), frame->moves);
        begin_phase(run->context, "reparent");
        run->variant.reparent(run->state, adoptions_of(frame), frame->adoptions);
        begin_phase(run->context, "draw");
        run->drawn = run->variant.draw(run->state, frame->view, run->draws);
    }
    return true;
}

#define FIELD(member) RECORD_FIELD(struct cd_draw, member, FIELD_FLOAT)
static const struct record_field draw_fields[] = {FIELD(depth.at[0]), FIELD(depth.at[1]),
                                                  FIELD(depth.at[2]), FIELD(depth.at[3])};
static const struct record_kind draw_record = {"the mesh of node", "world transforms",
                                               RECORD_OF(struct cd_draw, draw_fields)};

static void observe_run(void *opaque, struct observer *observer) {
    const struct run *run = opaque;
    for (size_t i = 0; i < size_min(run->drawn, run->context->trial->n); i++) {
        struct cd_draw draw = run->draws[i];
        for (size_t k = 0; k < 4; k++) {
            draw.depth.at[k] += 0.0f; /* the sign of a zero does depend on the order */
        }
        observe(observer, &draw_record, draw.node, &draw);
    }
}

static void close_run(void *opaque) {
    struct run *run = opaque;
    run->variant.destroy(run->state);
    free(run->order);
    free(run->parents);
    free(run);
}

const struct workload workload_scenegraph = {
    .name = "scenegraph",
    .summary = "recomputing every transform against dirty flags",
    .question =
        "Does it pay to track which nodes have moved, or should every transform be recomputed?",
    .plain = "recompute",
    .cure = "dirty_list",
    .threshold = "moving",
    .threshold_limit = 1,
    .item = "node",
    .items = "nodes",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .scenarios = scenarios,
    .scenario_count = COUNT_OF(scenarios),
    .sweeps = sweeps,
    .sweep_count = COUNT_OF(sweeps),
    .item_bytes = 128,
    .harness_bytes = 160,
    .run_bytes = 8,
    .settling_frames = settling_frames,
    .make_world = make_world,
    .free_world = free_world,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .close = close_run,
};
