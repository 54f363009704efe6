/* The workload of `entities`. */
#include "entities/entities.h"
#include "base/random.h"
#include "patterns/frame_queue.h"
#include "patterns/workload.h"

#include <stdlib.h>

enum { UPDATE, RANDOM_ACCESS, EDGE_CASES };

static const struct scenario scenarios[] = {
    [UPDATE] = {"update", "three passes over all entities", .headline = true},
    [RANDOM_ACCESS] = {"random_access", "n lookups of all three components by random id"},
    [EDGE_CASES] = {"edge_cases", "passes in any order, odd time steps, batches of any length",
                    .edge_cases = true},
};

static const struct preset_sweep sweeps[] = {
    {"update", "heap", .quick = "fresh,shuffled"},
    {"update", "cache", .full = "cold"},
};

/* Each batch of answers overwrites the last, so that they take no room in the cache. Verification
 * sees a frame's last batch, and then looks up every entity. Edge cases are one batch. */
enum { LOOKUP_BATCH = 128 };

enum pass { THINK = 1, MOVE = 2, DRAW = 4, ALL_PASSES = 7 };

struct frame {
    float dt;
    struct cd_camera camera;
    uint32_t passes;
    uint32_t lookups;
    uint32_t ids[];
};

struct run {
    const struct workload_context *context;
    struct cd_entities_operations variant;
    void *state;
    struct random random;
    struct frame_queue queue;
    struct cd_entity *found;
    size_t batch, answered;
};

static void *make_world(const struct trial *trial) {
    struct random random = random_stream(trial->seed, "entities");
    struct cd_entity *entities = must_allocate(trial->n, sizeof *entities);
    for (struct cd_entity *entity = entities; entity < entities + trial->n; entity++) {
        entity->ai.goal_x = random_between(&random, 10, 500);
        entity->ai.goal_y = random_between(&random, -500, 500);
        entity->ai.patience = random_between(&random, 0, 1);
        entity->ai.restlessness = random_between(&random, 0.25, 1);
        entity->physics.x = random_between(&random, -500, 500);
        entity->physics.y = random_between(&random, -500, 500);
        entity->physics.velocity_x = random_between(&random, -10, 10);
        entity->physics.velocity_y = random_between(&random, -10, 10);
        entity->render.scale = random_between(&random, 0.5, 2);
        entity->render.phase = random_between(&random, 0, 1);
    }
    return entities;
}

static void *open_run(const struct workload_context *context) {
    struct run run = {.context = context, .random = random_stream(context->trial->seed, "frames")};
    run.variant = *(const struct cd_entities_operations *)context->variant->operations;
    run.state = run.variant.create(context->allocator, context->world, context->trial->n);
    return run.state ? must_copy(&run, 1, sizeof run) : NULL;
}

static size_t prepare(void *opaque, size_t wanted) {
    struct run *run = opaque;
    struct random *random = &run->random;
    size_t n = run->context->trial->n;
    ptrdiff_t scenario = run->context->trial->scenario - scenarios;
    size_t most_lookups = scenario == UPDATE ? 0 : scenario == EDGE_CASES ? 3 * n : n;

    run->batch = scenario == EDGE_CASES ? most_lookups : LOOKUP_BATCH;
    run->found = buffer_reserve(run->context->output, run->batch, sizeof *run->found);
    size_t count = frame_queue_load(&run->queue, run->context->input, wanted,
                                    sizeof(struct frame) + most_lookups * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        struct frame *frame = frame_queue_at(&run->queue, i);
        frame->dt = random_between(random, 0.015, 0.018);
        frame->camera.x = random_between(random, -100, 100);
        frame->camera.y = random_between(random, -100, 100);
        frame->passes = scenario == UPDATE ? ALL_PASSES : 0;
        frame->lookups = (uint32_t)most_lookups;
        if (scenario == EDGE_CASES) {
            frame->dt = (float)random_below(random, 5) * 0.125f;
            frame->passes = (uint32_t)random_below(random, ALL_PASSES + 1);
            frame->lookups = (uint32_t)random_below(random, most_lookups + 1);
        }
        for (size_t lookup = 0; lookup < frame->lookups; lookup++) {
            frame->ids[lookup] = (uint32_t)random_below(random, n);
        }
    }
    return count;
}

static bool play(void *opaque, size_t frames) {
    struct run *run = opaque;
    while (frames-- > 0) {
        const struct frame *frame = frame_queue_advance(&run->queue);
        if (frame->passes & THINK) {
            begin_phase(run->context, "think");
            run->variant.think(run->state, frame->dt);
        }
        if (frame->passes & MOVE) {
            begin_phase(run->context, "move");
            run->variant.move(run->state, frame->dt);
        }
        if (frame->passes & DRAW) {
            begin_phase(run->context, "draw");
            run->variant.draw(run->state, frame->dt, frame->camera);
        }
        begin_phase(run->context, "look_up");
        run->answered = 0;
        for (size_t first = 0; first < frame->lookups; first += run->batch) {
            run->answered = size_min(run->batch, frame->lookups - first);
            run->variant.look_up(run->state, frame->ids + first, run->answered, run->found);
        }
    }
    return true;
}

#define FIELD(member) RECORD_FIELD(struct cd_entity, member, FIELD_FLOAT)
static const struct record_field entity_fields[] = {
    FIELD(ai.goal_x),          FIELD(ai.goal_y),          FIELD(ai.patience),
    FIELD(ai.restlessness),    FIELD(physics.x),          FIELD(physics.y),
    FIELD(physics.velocity_x), FIELD(physics.velocity_y), FIELD(render.screen_x),
    FIELD(render.screen_y),    FIELD(render.scale),       FIELD(render.phase),
};
static const struct record_kind entity_record = {.name = "entity",
                                                 RECORD_OF(struct cd_entity, entity_fields)};

static const struct record_kind lookup_record = {.name = "lookup",
                                                 RECORD_OF(struct cd_entity, entity_fields)};

static void observe_run(void *opaque, struct observer *observer) {
    const struct run *run = opaque;
    for (size_t i = 0; i < run->answered; i++) {
        observe(observer, &lookup_record, i, &run->found[i]);
    }
    size_t n = run->context->trial->n;
    struct cd_entity *entities = export_space(run->context, n, sizeof *entities + sizeof(uint32_t));
    uint32_t *ids = (uint32_t *)(entities + n);
    for (size_t id = 0; id < n; id++) {
        ids[id] = (uint32_t)id;
    }
    run->variant.look_up(run->state, ids, n, entities);
    for (size_t id = 0; id < n; id++) {
        observe(observer, &entity_record, id, &entities[id]);
    }
}

static void close_run(void *opaque) {
    struct run *run = opaque;
    run->variant.destroy(run->state);
    free(run);
}

const struct workload workload_entities = {
    .name = "entities",
    .summary = "pointer-chasing against contiguous components",
    .question = "How much faster are arrays of components than objects that point to theirs?",
    .plain = "pointer",
    .cure = "contiguous",
    .threshold = "n",
    .threshold_limit = 4,
    .item = "entity",
    .items = "entities",
    .scenarios = scenarios,
    .scenario_count = COUNT_OF(scenarios),
    .sweeps = sweeps,
    .sweep_count = COUNT_OF(sweeps),
    .item_bytes = sizeof(struct cd_entity),
    .harness_bytes = 2 * sizeof(struct cd_entity) + 24,
    .make_world = make_world,
    .free_world = free,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .close = close_run,
};
