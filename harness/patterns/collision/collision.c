/* The workload of `collision`. */
#include "collision/collision.h"
#include "base/random.h"
#include "base/storage.h"
#include "patterns/collision/recorded.h"
#include "patterns/frame_queue.h"
#include "patterns/sort.h"
#include "patterns/trace/recording.h"
#include "patterns/trial.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* --- Generated positions for `collision`: units that bounce around in square crowds, so that their
 * density never drifts. */

struct crowd_plan {
    size_t units;
    size_t crowds;
    double spacing; /* the share of the world that the crowds cover is 1 / spacing */
    double radius, neighbors, speed;
    uint64_t seed;
};

struct walker {
    struct cd_point offset; /* from the centre of its crowd */
    struct cd_point velocity;
};

struct crowds {
    struct walker *walkers; /* unit i is in crowd i % count */
    struct cd_point *centres;
    size_t units, count;
    float reach;      /* from a crowd's centre to its edge */
    float half_world; /* the world is centred on the origin */
};

#define PI 3.14159265358979323846

/* A pile is more than a byte can count. Both are limited, since their pairs grow as the square. */
enum { LARGEST_PILE = 300, MOST_DISTURBED = 1000 };

/* The side, in radii, of a square in which each of `units` has `neighbors` on average. Two random
 * points in a unit square are within t of each other with chance pi t^2 - 8/3 t^3 + 1/2 t^4, which
 * allows for the units near the edge. A crowd that is too small for so many gets a side of 1. */
static double crowd_side(double units, double neighbors) {
    double low = 0;
    double high = 1;
    for (int i = 0; i < 60; i++) {
        double t = (low + high) / 2;
        double chance = t * t * (PI - t * (8.0 / 3 - t / 2));
        *((units - 1) * chance < neighbors ? &low : &high) = t;
    }
    return 1 / high;
}

static struct crowds crowds_make(const struct crowd_plan *plan) {
    struct random random = random_stream(plan->seed, "crowds");
    double side =
        plan->radius * crowd_side((double)plan->units / (double)plan->crowds, plan->neighbors);

    /* Each crowd takes a random site of a lattice, with a radius between sites. */
    size_t across = size_max(1, (size_t)ceil(sqrt((double)plan->crowds * plan->spacing)));
    double pitch = across > 1 ? side + plan->radius : side;
    struct crowds crowds = {.walkers = must_allocate(plan->units, sizeof *crowds.walkers),
                            .centres = must_allocate(plan->crowds, sizeof *crowds.centres),
                            .units = plan->units,
                            .count = plan->crowds,
                            .reach = (float)(side / 2),
                            .half_world = (float)(pitch * (double)across / 2)};
    uint32_t *sites = must_allocate(across * across, sizeof *sites);
    random_permutation(&random, sites, across * across);
    for (size_t i = 0; i < plan->crowds; i++) {
        size_t column = sites[i] % across;
        size_t row = sites[i] / across;
        crowds.centres[i] =
            (struct cd_point){(float)(((double)column + 0.5) * pitch - crowds.half_world),
                              (float)(((double)row + 0.5) * pitch - crowds.half_world)};
    }
    free(sites);

    double fastest = fmin(plan->speed * plan->radius, side);
    for (struct walker *walker = crowds.walkers; walker < crowds.walkers + plan->units; walker++) {
        walker->offset.x = random_between(&random, -crowds.reach, crowds.reach);
        walker->offset.y = random_between(&random, -crowds.reach, crowds.reach);
        walker->velocity.x = random_between(&random, -fastest, fastest);
        walker->velocity.y = random_between(&random, -fastest, fastest);
    }
    return crowds;
}

static void crowds_free(struct crowds *crowds) {
    free(crowds->walkers);
    free(crowds->centres);
}

static void bounce(float *offset, float *velocity, float reach) {
    *offset += *velocity;
    if (fabsf(*offset) > reach) {
        *offset = copysignf(2 * reach, *offset) - *offset;
        *velocity = -*velocity;
    }
}

/* Moves the fraction `moving` of the walkers, picked afresh, and writes all positions. */
static void crowds_step(const struct crowds *crowds, struct walker *walkers, double moving,
                        struct random *random, struct cd_point *points) {
    size_t crowd = 0;
    for (size_t i = 0; i < crowds->units; i++) {
        struct walker *walker = &walkers[i];
        if (moving >= 1 || random_chance(random, moving)) {
            bounce(&walker->offset.x, &walker->velocity.x, crowds->reach);
            bounce(&walker->offset.y, &walker->velocity.y, crowds->reach);
        }
        points[i] = (struct cd_point){crowds->centres[crowd].x + walker->offset.x,
                                      crowds->centres[crowd].y + walker->offset.y};
        crowd = crowd + 1 < crowds->count ? crowd + 1 : 0;
    }
}

/* The value itself, or the float just below or above it. */
static float nudge(struct random *random, float value) {
    size_t way = random_below(random, 3);
    return way == 0 || value == 0 ? value : nextafterf(value, way == 1 ? -FLT_MAX : FLT_MAX);
}

static float awkward_coordinate(struct random *random, size_t kind, float half_world, float radius,
                                float other) {
    float sign = random_chance(random, 0.5) ? -1.0f : 1.0f;
    switch (kind) {
    case 0: /* on a line between cells, also across zero */
        return nudge(random, sign * (float)random_below(random, 4) * radius);
    case 1: /* on the edge of the world */
        return nudge(random, sign * half_world);
    case 2: /* past it */
        return sign * half_world * random_between(random, 1, 1.5);
    case 3: /* far away, up to where a difference overflows */
        return ldexpf(sign * 1.5f, (int)random_below(random, 128));
    case 4: /* on the same spot as another unit */
        return other;
    case 5: /* level with it, or one radius away */
        return random_chance(random, 0.5) ? other : nudge(random, other + sign * radius);
    default:
        return other + radius * random_between(random, -1, 1);
    }
}

/* Rearranges some of `capacity` points into the cases that break grids, and returns how many units
 * the frame has. */
static size_t crowds_disturb(const struct crowds *crowds, float radius, struct random *random,
                             struct cd_point *points, size_t capacity) {
    double share =
        random_fraction(random) * fmin(1, MOST_DISTURBED / (double)size_max(capacity, 1));
    for (size_t i = 0; i < capacity; i++) {
        if (random_chance(random, share)) {
            size_t kind = random_below(random, 8);
            struct cd_point other = points[random_below(random, i + 1)];
            points[i].x = awkward_coordinate(random, kind, crowds->half_world, radius, other.x);
            points[i].y = awkward_coordinate(random, kind, crowds->half_world, radius, other.y);
        }
    }
    return random_chance(random, 0.5) ? capacity : random_below(random, capacity + 1);
}

/* Puts hundreds of units on the spot of the first, or all if there are fewer. */
static void crowds_pile_up(float radius, struct random *random, struct cd_point *points,
                           size_t count) {
    float spread = random_chance(random, 0.5) ? 0 : radius / 8;
    for (size_t i = 1; i < size_min(count, LARGEST_PILE); i++) {
        points[i].x = points[0].x + spread * random_between(random, 0, 1);
        points[i].y = points[0].y + spread * random_between(random, 0, 1);
    }
}

/* --- The workload: its parameters, input and frames. */

enum { RADIUS, NEIGHBORS, MOVING, SPEED, THREADS };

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
    [THREADS] = THREADS_PARAMETER,
};

enum { UNIFORM, CLUSTERED, SPARSE, PARALLEL, EDGE_CASES };

static const struct scenario scenarios[] = {
    [UNIFORM] = {"uniform", "units spread evenly over a square", .headline = true},
    [CLUSTERED] = {"clustered", "dense crowds of 500 that cover an eighth of the world",
                   .changed_parameter = "neighbors", .changed_default = 24},
    [SPARSE] = {"sparse", "four crowds that cover a 256th of the world"},
    [PARALLEL] = {"parallel", "as uniform, with threads for the variants that use them",
                  .changed_parameter = "threads", .changed_default = 2, .threaded = true},
    [EDGE_CASES] = {"edge_cases", "units on lines, in piles, outside, far away, coming and going",
                    .edge_cases = true, .threaded = true},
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
    world->setup.threads = (unsigned)trial_threads(trial);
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

static bool uses_workers(const struct cd_variant *variant) {
    const struct cd_collision_operations *operations = variant->operations;
    return operations->uses_threads;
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
    run.variant = *(const struct cd_collision_operations *)context->variant->operations;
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

static bool check_recording(const struct trial *trial, struct failure *failure) {
    return check_ground_plane(trial->recording, (float)trial->values[RADIUS], failure);
}

static void warn_of_recording(const struct trial *trial,
                              struct sentence warnings[WORKLOAD_WARNING_LIMIT]) {
    warnings[0] = doubt_axes(trial->recording);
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
    .check_recording = check_recording,
    .warn_of_recording = warn_of_recording,
    .make_world = make_world,
    .free_world = free_world,
    .uses_workers = uses_workers,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .replay = replay,
    .close = close_run,
};
