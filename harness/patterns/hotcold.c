/* The workload of `hotcold`. */
#include "hotcold/hotcold.h"
#include "base/random.h"
#include "patterns/frame_queue.h"
#include "patterns/workload.h"

#include <stdlib.h>

enum { COLD_BYTES, COLD_RATE };
enum { MOST_COLD_BYTES = 4096 };

static const struct parameter parameters[] = {
    [COLD_BYTES] = {"cold_bytes", "the size of a component's cold part", PARAMETER_INTEGER,
                    .default_value = 112, .least = sizeof(struct cd_loot), .most = MOST_COLD_BYTES,
                    .corners = {17, 500}, .adds_item_bytes = 1},
    [COLD_RATE] = {"cold_rate",
                   "the fraction of components that die, and need their cold part, in a frame",
                   PARAMETER_REAL, .default_value = 0.001, .most = 1, .corners = {0.05, 1}},
};

static const struct scenario scenarios[] = {
    {"update", "every hot part is updated, and those that die drop their loot", .headline = true},
    {"edge_cases", "none die, all die, energy runs out exactly, loot of any value",
     .edge_cases = true},
};

static const struct preset_sweep sweeps[] = {
    {"update", "cold_bytes", .quick = "16,240", .full = "48"},
    {"update", "cold_rate", .full = "0.01,0.1,0.5"},
};

struct run {
    const struct workload_context *context;
    struct cd_hotcold_operations variant;
    void *state;
    struct random random;
    struct frame_queue queue;
    struct cd_drop *drops;
    size_t deaths;
};

/* Any 32-bit type and number of drops, and no byte that follows from its neighbour. */
static void make_cold_part_awkward(unsigned char *cold, size_t bytes, struct random *random) {
    for (size_t i = 0; i < bytes; i++) {
        cold[i] = (unsigned char)random_bits(random);
    }
    float chance = (float)random_below(random, 5) / 4;
    memcpy(cold + offsetof(struct cd_loot, chance), &chance, sizeof chance);
}

static void *make_world(const struct trial *trial) {
    struct random random = random_stream(trial->seed, "components");
    size_t cold_bytes = (size_t)trial->values[COLD_BYTES];
    struct cd_hot *hot = must_allocate(trial->n, sizeof *hot);
    unsigned char *cold = must_allocate(trial->n, cold_bytes);
    for (size_t id = 0; id < trial->n; id++) {
        hot[id].animation = random_between(&random, 0, 1);
        hot[id].energy = trial->scenario->edge_cases ? (float)(1 + random_below(&random, 8)) / 8
                                                     : 1 - random_between(&random, 0, 1);
        hot[id].goal_x = random_between(&random, -500, 500);
        hot[id].goal_y = random_between(&random, -500, 500);
        struct cd_loot loot = {.type = (uint32_t)random_below(&random, 100)};
        loot.least_drops = (uint32_t)random_below(&random, 3);
        loot.most_drops = loot.least_drops + (uint32_t)random_below(&random, 6);
        loot.chance = random_between(&random, 0, 1);
        memcpy(memset(cold + id * cold_bytes, (int)(id % 251), cold_bytes), &loot, sizeof loot);
        if (trial->scenario->edge_cases && id % 2 == 0) {
            make_cold_part_awkward(cold + id * cold_bytes, cold_bytes, &random);
        }
    }
    return must_copy(&(struct cd_hotcold_setup){hot, cold, cold_bytes, trial->n}, 1,
                     sizeof(struct cd_hotcold_setup));
}

static void free_world(void *opaque) {
    struct cd_hotcold_setup *setup = opaque;
    free((void *)setup->hot);
    free((void *)setup->cold);
    free(setup);
}

static void *open_run(const struct workload_context *context) {
    struct run run = {.context = context, .random = random_stream(context->trial->seed, "frames")};
    run.variant = *(const struct cd_hotcold_operations *)context->variant->operations;
    run.state = run.variant.create(context->allocator, context->world);
    return run.state ? must_copy(&run, 1, sizeof run) : NULL;
}

static size_t prepare(void *opaque, size_t wanted) {
    struct run *run = opaque;
    const struct trial *trial = run->context->trial;
    /* Energies are spread evenly from 0 to 1, so the drain is the share that dies. It varies, or
     * the same ones would die together for ever. */
    double rate = trial->values[COLD_RATE];
    double spread = (rate < 0.5 ? rate : 1 - rate) / 4;
    run->drops = buffer_reserve(run->context->output, trial->n, sizeof *run->drops);
    size_t count =
        frame_queue_load(&run->queue, run->context->input, wanted, sizeof(struct cd_hotcold_frame));
    for (size_t i = 0; i < count; i++) {
        struct cd_hotcold_frame *frame = frame_queue_at(&run->queue, i);
        frame->dt = random_between(&run->random, 0.015, 0.018);
        frame->drain = trial->scenario->edge_cases
                           ? (float)random_below(&run->random, 9) / 8
                           : random_between(&run->random, rate - spread, rate + spread);
        frame->rally_x = random_between(&run->random, -500, 500);
        frame->rally_y = random_between(&run->random, -500, 500);
        frame->luck = (uint32_t)random_bits(&run->random);
    }
    return count;
}

static bool play(void *opaque, size_t frames) {
    struct run *run = opaque;
    while (frames-- > 0) {
        const struct cd_hotcold_frame *frame = frame_queue_advance(&run->queue);
        begin_phase(run->context, "update");
        run->deaths = run->variant.update(run->state, *frame, run->drops);
    }
    return true;
}

struct component {
    struct cd_hot hot;
    uint64_t cold_digest;
};

#define FIELD(member, type) RECORD_FIELD(struct component, member, FIELD_##type)
static const struct record_field component_fields[] = {
    FIELD(hot.animation, FLOAT), FIELD(hot.energy, FLOAT), FIELD(hot.goal_x, FLOAT),
    FIELD(hot.goal_y, FLOAT), FIELD(cold_digest, U64)};
static const struct record_kind component_record = {"component",
                                                    RECORD_OF(struct component, component_fields)};

static const struct record_field drop_fields[] = {RECORD_FIELD(struct cd_drop, type, FIELD_U32),
                                                  RECORD_FIELD(struct cd_drop, count, FIELD_U32)};
static const struct record_kind drop_record = {"the drop of component", "drops",
                                               RECORD_OF(struct cd_drop, drop_fields)};

static void observe_run(void *opaque, struct observer *observer) {
    const struct run *run = opaque;
    const struct cd_hotcold_setup *setup = run->context->world;
    for (size_t i = 0; i < size_min(run->deaths, setup->count); i++) {
        observe(observer, &drop_record, run->drops[i].id, &run->drops[i]);
    }
    for (size_t id = 0; id < setup->count; id++) {
        struct component component = {0};
        unsigned char *cold = export_space(run->context, setup->cold_bytes, 1);
        run->variant.export_one(run->state, id, &component.hot, cold);
        component.cold_digest = digest_bytes(0, cold, setup->cold_bytes);
        observe(observer, &component_record, id, &component);
    }
}

static void close_run(void *opaque) {
    struct run *run = opaque;
    run->variant.destroy(run->state);
    free(run);
}

const struct workload workload_hotcold = {
    .name = "hotcold",
    .summary = "one fat component against splitting off its cold fields",
    .question =
        "Does it pay to move seldom-used fields out of a component that every frame updates?",
    .plain = "fat",
    .cure = "split_parallel",
    .threshold = "cold_rate",
    .threshold_limit = 1,
    .item = "component",
    .items = "components",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .scenarios = scenarios,
    .scenario_count = COUNT_OF(scenarios),
    .sweeps = sweeps,
    .sweep_count = COUNT_OF(sweeps),
    .item_bytes = 128,
    .harness_bytes = 144,
    .make_world = make_world,
    .free_world = free_world,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .close = close_run,
};
