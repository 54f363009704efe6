/* The workload of `particles`. */
#include "particles/particles.h"
#include "base/random.h"
#include "patterns/frame_queue.h"
#include "patterns/workload.h"

#include <math.h>
#include <stdlib.h>

enum { ACTIVE, CHURN };

static const struct parameter parameters[] = {
    [ACTIVE] = {"active", "the fraction of slots that are live", PARAMETER_REAL,
                .default_value = 0.5, .most = 1, .corners = {0, 1}},
    [CHURN] = {"churn", "the fraction of live particles switched off, and as many on, each frame",
               PARAMETER_REAL, .default_value = 0.01, .most = 1, .corners = {0, 1}},
};

enum { SCATTERED, CLUSTERED, EDGE_CASES };

static const struct scenario scenarios[] = {
    [SCATTERED] = {"scattered", "particles are switched one by one, at random", .headline = true},
    [CLUSTERED] = {"clustered", "runs of 50 adjacent particles are switched together"},
    [EDGE_CASES] = {"edge_cases", "repeated ids, switching twice, all on, all off, odd time steps",
                    .edge_cases = true},
};

static const struct preset_sweep sweeps[] = {
    {"scattered", "active", .quick = "0.1,0.01,1", .full = "0.9"},
    {"scattered", "churn", .quick = "0,0.2", .full = "0.05,0.5"},
};

/* Not a multiple of a word or a vector, which would favour some variants. */
enum { CLUSTER = 50, FEWEST_CLUSTERS = 16 };

/* Particles are switched in groups of adjacent ids. Those after the last group never are. */
struct world {
    struct cd_particle *particles;
    bool *live;
    uint32_t *groups; /* the live ones first */
    size_t group_size, group_count, live_groups;
};

struct frame {
    struct cd_particle_step step;
    uint32_t off_count, on_count;
    uint32_t ids[]; /* to switch off, then to switch on */
};

struct run {
    const struct workload_context *context;
    struct cd_particles_operations variant;
    void *state;
    struct random random;
    struct frame_queue queue;
    uint32_t *groups;
    double owed; /* the fraction of a group that earlier frames could not switch */
};

static void *make_world(const struct trial *trial) {
    struct random random = random_stream(trial->seed, "particles");
    size_t n = trial->n;
    struct world world = {.particles = must_allocate(n, sizeof *world.particles),
                          .live = must_allocate(n, sizeof *world.live),
                          .group_size = 1};
    for (size_t id = 0; id < n; id++) {
        for (size_t axis = 0; axis < 3; axis++) {
            world.particles[id].position[axis] = random_between(&random, -100, 100);
            world.particles[id].velocity[axis] = random_between(&random, -5, 5);
        }
    }
    if (trial->scenario == &scenarios[CLUSTERED]) {
        world.group_size = size_max(1, size_min(CLUSTER, n / FEWEST_CLUSTERS));
    }
    world.group_count = n / world.group_size;
    world.groups = must_allocate(world.group_count, sizeof *world.groups);
    random_permutation(&random, world.groups, world.group_count);

    size_t live_count = (size_t)llround(trial->values[ACTIVE] * (double)n);
    world.live_groups =
        size_min(world.group_count, (live_count + world.group_size / 2) / world.group_size);
    for (size_t i = 0; i < world.live_groups * world.group_size; i++) {
        world.live[world.groups[i / world.group_size] * world.group_size + i % world.group_size] =
            true;
    }
    size_t unplaced = live_count - size_min(live_count, world.live_groups * world.group_size);
    for (size_t id = world.group_count * world.group_size; id < n && unplaced > 0;
         id++, unplaced--) {
        world.live[id] = true;
    }
    return must_copy(&world, 1, sizeof world);
}

static void free_world(void *opaque) {
    struct world *world = opaque;
    free(world->particles);
    free(world->live);
    free(world->groups);
    free(world);
}

static void *open_run(const struct workload_context *context) {
    const struct world *world = context->world;
    struct run run = {.context = context, .random = random_stream(context->trial->seed, "frames")};
    run.variant = *(const struct cd_particles_operations *)context->variant->operations;
    run.state =
        run.variant.create(context->allocator, world->particles, world->live, context->trial->n);
    if (!run.state) {
        return NULL;
    }
    run.groups = must_copy(world->groups, world->group_count, sizeof *run.groups);
    return must_copy(&run, 1, sizeof run);
}

static uint32_t *append_group(uint32_t *ids, const struct world *world, uint32_t group) {
    for (size_t i = 0; i < world->group_size; i++) {
        *ids++ = (uint32_t)(group * world->group_size + i);
    }
    return ids;
}

/* Those just switched off may be switched on again, so churn works with every particle live. */
static void write_churn(struct run *run, struct frame *frame, double groups_per_frame) {
    const struct world *world = run->context->world;
    size_t switched = size_min(take_owed(&run->owed, groups_per_frame), world->live_groups);

    uint32_t *ids = frame->ids;
    size_t live = world->live_groups;
    for (size_t i = 0; i < switched; i++, live--) {
        swap_indices(run->groups, live - 1, random_below(&run->random, live));
        ids = append_group(ids, world, run->groups[live - 1]);
    }
    for (size_t i = 0; i < switched; i++, live++) {
        ids = append_group(ids, world,
                           random_draw(&run->random, run->groups, live, world->group_count));
    }
    frame->off_count = frame->on_count = (uint32_t)(switched * world->group_size);
}

/* Ids may repeat, so a list can be longer than there are particles. */
static size_t most_awkward_ids(size_t n) {
    return 3 * n;
}

static uint32_t write_awkward_ids(struct random *random, uint32_t *ids, size_t n) {
    if (random_chance(random, 0.15)) {
        random_permutation(random, ids, n);
        return (uint32_t)n;
    }
    size_t most = random_chance(random, 0.15) ? most_awkward_ids(n) : n;
    size_t count = random_chance(random, 0.3) ? 0 : random_below(random, most + 1);
    for (size_t i = 0; i < count; i++) {
        ids[i] = (uint32_t)random_below(random, n);
    }
    return (uint32_t)count;
}

static size_t prepare(void *opaque, size_t wanted) {
    struct run *run = opaque;
    const struct trial *trial = run->context->trial;
    const struct world *world = run->context->world;
    double groups_per_frame = trial->values[CHURN] * (double)world->live_groups;
    size_t most_switched = trial->scenario->edge_cases
                               ? most_awkward_ids(trial->n)
                               : ((size_t)groups_per_frame + 2) * world->group_size;

    size_t count = frame_queue_load(&run->queue, run->context->input, wanted,
                                    sizeof(struct frame) + 2 * most_switched * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        struct frame *frame = frame_queue_at(&run->queue, i);
        for (size_t axis = 0; axis < 3; axis++) {
            frame->step.gust[axis] = random_between(&run->random, -0.1, 0.1);
        }
        frame->step.dt = random_between(&run->random, 0.015, 0.018);
        if (trial->scenario->edge_cases) {
            static const float time_scales[] = {1, 1, 0, -1, 1000};
            frame->step.dt *= time_scales[random_below(&run->random, COUNT_OF(time_scales))];
            frame->off_count = write_awkward_ids(&run->random, frame->ids, trial->n);
            frame->on_count =
                write_awkward_ids(&run->random, frame->ids + frame->off_count, trial->n);
        } else {
            write_churn(run, frame, groups_per_frame);
        }
    }
    return count;
}

static bool play(void *opaque, size_t frames) {
    struct run *run = opaque;
    while (frames-- > 0) {
        const struct frame *frame = frame_queue_advance(&run->queue);
        begin_phase(run->context, "switch");
        run->variant.switch_off(run->state, frame->ids, frame->off_count);
        run->variant.switch_on(run->state, frame->ids + frame->off_count, frame->on_count);
        begin_phase(run->context, "advance");
        run->variant.advance(run->state, frame->step);
    }
    return true;
}

#define FIELD(member) RECORD_FIELD(struct cd_particle, member, FIELD_FLOAT)
static const struct record_field particle_fields[] = {
    FIELD(position[0]), FIELD(position[1]), FIELD(position[2]),
    FIELD(velocity[0]), FIELD(velocity[1]), FIELD(velocity[2]),
};
static const struct record_kind particle_record = {.name = "particle",
                                                   RECORD_OF(struct cd_particle, particle_fields)};
static const struct record_kind live_record = {.name = "live particle",
                                               .tallied = "particle updates"};

static void observe_run(void *opaque, struct observer *observer) {
    const struct run *run = opaque;
    size_t n = run->context->trial->n;
    struct cd_particle *particles = export_space(run->context, n, sizeof *particles + sizeof(bool));
    unsigned char *live = (unsigned char *)(particles + n); /* what is unwritten is no valid bool */
    run->variant.export_all(run->state, particles, (bool *)live);
    for (size_t id = 0; id < n; id++) {
        observe(observer, &particle_record, id, &particles[id]);
        if (live[id]) {
            observe(observer, &live_record, id, NULL);
        }
    }
}

static void close_run(void *opaque) {
    struct run *run = opaque;
    run->variant.destroy(run->state);
    free(run->groups);
    free(run);
}

const struct workload workload_particles = {
    .name = "particles",
    .summary = "skipping by flag against keeping live particles packed",
    .question = "Should dead particles be skipped by a flag, or the live ones be kept packed?",
    .plain = "flag_skip",
    .cure = "sorted_active",
    .threshold = "churn",
    .threshold_limit = 1,
    .item = "slot",
    .items = "slots",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .scenarios = scenarios,
    .scenario_count = COUNT_OF(scenarios),
    .sweeps = sweeps,
    .sweep_count = COUNT_OF(sweeps),
    .item_bytes = 28,
    .harness_bytes = 64,
    .run_bytes = sizeof(uint32_t),
    .landmark_n = 100000,
    .make_world = make_world,
    .free_world = free_world,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .close = close_run,
};
