/* The workload of `collision`. */
#include "common/sort.h"
#include "workloads/collision/crowds.h"
#include "workloads/collision/recorded.h"
#include "workloads/collision/recording_doubts.h"
#include "workloads/frame_queue.h"
#include "workloads/lifetimes.h"
#include "workloads/workload.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { RADIUS, NEIGHBORS, MOVING, SPEED };

static const struct parameter parameters[] = {
    [RADIUS] = {"radius", "units closer than this are a pair", PARAMETER_REAL, .default_value = 1,
                .least = 1e-6, .most = 1e9, .corners = {0.0013, 70000}},
    [NEIGHBORS] = {"neighbors", "units within the radius of a unit, on average", PARAMETER_REAL,
                   .default_value = 4, .least = 0.01, .most = 200, .corners = {0.05, 100},
                   .shapes_input = true},
    [MOVING] = {"moving", "the fraction of units that move in a frame", PARAMETER_REAL,
                .default_value = 1, .most = 1, .corners = {0, 0.1}, .shapes_input = true},
    [SPEED] = {"speed", "the longest step along each axis, in radii", PARAMETER_REAL,
               .default_value = 0.2, .most = 100, .corners = {0.01, 10}, .shapes_input = true},
};

enum { UNIFORM, CLUSTERED, SPARSE, EDGE_CASES };

static const struct scenario scenarios[] = {
    [UNIFORM] = {"uniform", "units spread evenly over a square", .headline = true},
    [CLUSTERED] = {"clustered", "dense crowds of 500 that cover an eighth of the world",
                   .changed_parameter = "neighbors", .changed_default = 24},
    [SPARSE] = {"sparse", "four crowds that cover a 256th of the world"},
    [EDGE_CASES] = {"edge_cases", "units on lines, in piles, outside, far away, coming and going",
                    .edge_cases = true},
};

static const struct preset_sweep sweeps[] = {
    {"uniform", "moving", .quick = "0.01", .full = "0.1"},
    {"uniform", "neighbors", .full = "0.25,1,16,64"},
};

enum { CROWD_UNITS = 500, MOST_PAIRS = 100000000, GUARD_PAIRS = 16, FRAMES_BETWEEN_PILES = 16 };

struct world {
    struct cd_collision_setup setup;
    struct crowds crowds;
    struct recorded_points recorded_points;
    const struct recording_frame *overcrowded; /* one that surely has too many pairs, or NULL */
};

struct frame {
    size_t count;
    size_t room; /* in edge cases, the capacity to try first */
    struct cd_point points[];
};

struct run {
    const struct workload_context *context;
    struct cd_collision_operations variant;
    void *state;
    struct random random;
    struct frame_queue queue;
    struct walker *walkers;
    size_t frames_prepared; /* in edge cases */
    struct playhead head;
    const struct recording_frame *recorded; /* the last one played */
    struct cd_pairs pairs;
    bool overran; /* the variant wrote past the capacity */
};

static void *make_world(const struct trial *trial) {
    struct world *world = must_allocate(1, sizeof *world);
    world->setup.capacity = trial->n;
    world->setup.radius = (float)trial->values[RADIUS];
    if (trial->recording) {
        world->recorded_points = recorded_points_make(trial->recording);
        world->overcrowded = find_overcrowded(trial->recording, world->setup.radius, MOST_PAIRS);
        world->setup.low = world->recorded_points.low;
        world->setup.high = world->recorded_points.high;
        return world;
    }
    struct crowd_plan plan = {.units = trial->n,
                              .crowds = 1,
                              .spacing = 1,
                              .radius = trial->values[RADIUS],
                              .neighbors = trial->values[NEIGHBORS],
                              .speed = trial->values[SPEED],
                              .seed = trial->seed};
    if (trial->scenario == &scenarios[CLUSTERED]) {
        plan.crowds = size_max(1, (trial->n + CROWD_UNITS / 2) / CROWD_UNITS);
        plan.spacing = 6; /* 8 with the gaps between sites */
    } else if (trial->scenario == &scenarios[SPARSE]) {
        plan.crowds = 4;
        plan.spacing = 256;
    }
    world->crowds = crowds_make(&plan);
    world->setup.low = (struct cd_point){-world->crowds.half_world, -world->crowds.half_world};
    world->setup.high = (struct cd_point){world->crowds.half_world, world->crowds.half_world};
    return world;
}

static void free_world(void *opaque) {
    struct world *world = opaque;
    crowds_free(&world->crowds);
    recorded_points_free(&world->recorded_points);
    free(world);
}

static void *open_run(const struct workload_context *context) {
    const struct world *world = context->world;
    const struct trial *trial = context->trial;
    struct run run = {.context = context, .random = random_stream(trial->seed, "frames")};
    if (world->overcrowded) {
        describe_failure(context->refusal,
                         "frame %" PRId64 " has pairs over the limit of %s; use a smaller radius",
                         world->overcrowded->number, format_count(MOST_PAIRS).text);
        return NULL;
    }
    load_operations(context->variant, &run.variant, sizeof run.variant);
    run.state = run.variant.create(context->allocator, &world->setup);
    if (!run.state) {
        return NULL;
    }
    run.walkers = must_copy(world->crowds.walkers, world->crowds.units, sizeof *run.walkers);
    double expected = (double)trial->n * trial->values[NEIGHBORS] / 2;
    run.pairs.capacity = (size_t)fmin(expected * 1.125, MOST_PAIRS) + 4096;
    return must_copy(&run, 1, sizeof run);
}

static void reserve_pairs(struct run *run, size_t capacity) {
    run->pairs.items =
        buffer_reserve(run->context->output, capacity + GUARD_PAIRS, sizeof *run->pairs.items);
    run->pairs.capacity = capacity;
}

static size_t prepare(void *opaque, size_t wanted) {
    struct run *run = opaque;
    const struct trial *trial = run->context->trial;
    const struct world *world = run->context->world;
    reserve_pairs(run, run->pairs.capacity);
    if (trial->recording) {
        return wanted;
    }
    size_t count = frame_queue_load(&run->queue, run->context->input, wanted,
                                    sizeof(struct frame) + trial->n * sizeof(struct cd_point));
    for (size_t i = 0; i < count; i++) {
        struct frame *frame = frame_queue_at(&run->queue, i);
        frame->count = trial->n;
        crowds_step(&world->crowds, run->walkers, trial->values[MOVING], &run->random,
                    frame->points);
        if (trial->scenario->edge_cases) {
            frame->count = crowds_disturb(&world->crowds, world->setup.radius, &run->random,
                                          frame->points, trial->n);
            if (++run->frames_prepared % FRAMES_BETWEEN_PILES == 2) {
                frame->count = trial->n;
                crowds_pile_up(world->setup.radius, &run->random, frame->points, trial->n);
            }
            frame->room = random_below(&run->random, 4 * trial->n + 1);
        }
    }
    return count;
}

/* Repeats the frame if its pairs did not fit, which warming up leaves no cause for. */
static bool find_pairs(struct run *run, const struct cd_point *points, size_t count) {
    for (;;) {
        begin_phase(run->context, "find_pairs");
        run->pairs.count = 0;
        if (!run->variant.find_pairs(run->state, points, count, &run->pairs)) {
            return false;
        }
        if (run->pairs.count <= run->pairs.capacity) {
            return true;
        }
        if (run->pairs.count > MOST_PAIRS) {
            return FAIL(run->context->refusal,
                        "a frame has %s pairs, over the limit of %s; use a smaller radius",
                        format_count((double)run->pairs.count).text, format_count(MOST_PAIRS).text);
        }
        reserve_pairs(run, 2 * run->pairs.count + 4096);
    }
}

/* Offers too little room first, with a guard behind it. The count must be right all the same. */
static bool find_pairs_in_tight_room(struct run *run, const struct frame *frame) {
    reserve_pairs(run, frame->room);
    struct cd_pair *guard =
        memset(run->pairs.items + frame->room, 0xff, GUARD_PAIRS * sizeof *guard);
    run->pairs.count = 0;
    if (!run->variant.find_pairs(run->state, frame->points, frame->count, &run->pairs)) {
        return false;
    }
    for (size_t i = 0; i < GUARD_PAIRS; i++) {
        run->overran |= (guard[i].a & guard[i].b) != UINT32_MAX;
    }
    if (run->pairs.count <= frame->room) {
        return true;
    }
    reserve_pairs(run, size_min(run->pairs.count, MOST_PAIRS));
    return find_pairs(run, frame->points, frame->count);
}

static bool play(void *opaque, size_t frames) {
    struct run *run = opaque;
    const struct trial *trial = run->context->trial;
    const struct world *world = run->context->world;
    bool played = true;
    while (played && frames-- > 0) {
        if (trial->recording) {
            run->recorded = playhead_advance(&run->head, trial->recording);
            played = find_pairs(run, world->recorded_points.points + run->recorded->first_row,
                                run->recorded->row_count);
        } else {
            const struct frame *frame = frame_queue_advance(&run->queue);
            played = trial->scenario->edge_cases ? find_pairs_in_tight_room(run, frame)
                                                 : find_pairs(run, frame->points, frame->count);
        }
    }
    return played;
}

/* The smaller unit in the upper half. For a recording, a unit is an index into its ids. */
static uint64_t key_of(const struct run *run, struct cd_pair pair) {
    if (run->recorded) {
        const struct world *world = run->context->world;
        const uint32_t *units = world->recorded_points.units + run->recorded->first_row;
        pair.a = pair.a < run->recorded->row_count ? units[pair.a] : UINT32_MAX;
        pair.b = pair.b < run->recorded->row_count ? units[pair.b] : UINT32_MAX;
    }
    return pair.a < pair.b ? (uint64_t)pair.a << 32 | pair.b : (uint64_t)pair.b << 32 | pair.a;
}

static struct word name_pair(const void *run, uint64_t key) {
    const struct recording *recording = ((const struct run *)run)->context->trial->recording;
    const struct recording *names = recording ? recording : &(struct recording){0};
    return format_word("%.31s,%.31s", recording_describe_id(names, (uint32_t)(key >> 32)).text,
                       recording_describe_id(names, (uint32_t)key).text);
}

static const struct record_kind pair_record = {
    .name = "pair", .tallied = "pairs", .name_key = name_pair};
static const struct record_kind overrun_record = {.name = "a write past the pairs' capacity of"};

static void observe_run(void *opaque, struct observer *observer) {
    const struct run *run = opaque;
    for (size_t i = 0; i < run->pairs.count; i++) {
        observe(observer, &pair_record, key_of(run, run->pairs.items[i]), NULL);
    }
    if (run->overran) {
        const struct frame *frame = frame_queue_at(&run->queue, run->queue.next - 1);
        observe(observer, &overrun_record, frame->room, NULL);
    }
}

static void replay(void *opaque, FILE *stream) {
    const struct run *run = opaque;
    uint64_t *keys = export_space(run->context, run->pairs.count, sizeof *keys);
    for (size_t i = 0; i < run->pairs.count; i++) {
        keys[i] = key_of(run, run->pairs.items[i]);
    }
    sort_keys(keys, run->pairs.count);
    for (size_t i = 0; i < run->pairs.count; i++) {
        fprintf(stream, "%" PRId64, run->recorded->number);
        recording_print_id(run->context->trial->recording, (uint32_t)(keys[i] >> 32), stream);
        recording_print_id(run->context->trial->recording, (uint32_t)keys[i], stream);
        putc('\n', stream);
    }
}

static void close_run(void *opaque) {
    struct run *run = opaque;
    run->variant.destroy(run->state);
    free(run->walkers);
    free(run);
}

static void warn_of_recording(const struct trial *trial,
                              struct message warnings[WORKLOAD_WARNING_LIMIT]) {
    warnings[0] = doubt_axes(trial->recording, (float)trial->values[RADIUS]);
    warnings[1] = doubt_radius(trial->recording, (float)trial->values[RADIUS]);
}

const struct workload workload_collision = {
    .name = "collision",
    .summary = "all pairs against grids, sweeping and a quadtree",
    .question = "How much faster does a spatial index find nearby units than testing all pairs?",
    .plain = "naive",
    .cure = "grid_list",
    .threshold = "n",
    .threshold_limit = 4,
    .item = "unit",
    .items = "units",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .scenarios = scenarios,
    .scenario_count = COUNT_OF(scenarios),
    .sweeps = sweeps,
    .sweep_count = COUNT_OF(sweeps),
    .item_bytes = 64,
    .harness_bytes = 160,
    .run_bytes = sizeof(struct walker),
    .replay_header = "frame,a,b",
    .warn_of_recording = warn_of_recording,
    .make_world = make_world,
    .free_world = free_world,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .replay = replay,
    .close = close_run,
};
