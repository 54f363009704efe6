/* The workload of `pool`. */
#include "pool/pool.h"
#include "base/random.h"
#include "base/storage.h"
#include "patterns/frame_queue.h"
#include "patterns/trace/recording.h"
#include "patterns/workload.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* --- Brings a pool to its steady state: it is filled once and thinned out at random, and then
 * objects die and are replaced for the longest lifetime. The deaths are kills, so that this costs
 * no more than a few frames. */

enum { MOST_AGEING_STEPS = 120 };

/* The objects are numbered by their serials. Each step kills some, and then spawns some. */
struct ageing {
    struct buffer sparks; /* the survivors have the frames that they have left */
    struct buffer deaths[MOST_AGEING_STEPS + 1]; /* serials, by step; then those of the survivors */
    size_t spawns[MOST_AGEING_STEPS];
    size_t steps, capacity, objects;
};

static struct cd_spark make_spark(struct random *random, uint32_t serial, size_t frames_left) {
    struct cd_spark spark = {.frames_left = (uint32_t)frames_left, .serial = serial};
    uint64_t bits = random_bits(random);
    for (size_t axis = 0; axis < 3; axis++, bits >>= 20) {
        spark.position[axis] = (float)(bits & 0x3ff);
        spark.velocity[axis] = (float)(bits >> 10 & 0x3ff) / 64 - 8;
    }
    return spark;
}

/* From 1 to just under twice the mean. */
static size_t random_lifetime(struct random *random, size_t mean) {
    return 1 + random_below(random, 2 * mean - 1);
}

static size_t deaths_in(const struct ageing *ageing, size_t step) {
    return ageing->deaths[step].used / sizeof(uint32_t);
}

/* One that dies at the start of step `death`, which may be past the last. */
static void add_object(struct ageing *ageing, struct random *random, size_t death,
                       size_t mean_lifetime) {
    size_t frames_left = 1;
    if (death >= ageing->steps) {
        double frames_in_a_step = 2 * (double)mean_lifetime / (double)ageing->steps;
        double steps_left = (double)(death - ageing->steps) + random_fraction(random);
        frames_left += (size_t)(steps_left * frames_in_a_step);
    }
    uint32_t serial = (uint32_t)ageing->objects++;
    *(struct cd_spark *)buffer_append(&ageing->sparks, sizeof(struct cd_spark)) =
        make_spark(random, serial, frames_left);
    struct buffer *deaths = &ageing->deaths[size_min(death, ageing->steps)];
    uint32_t *last = buffer_append(deaths, sizeof serial);
    *last = serial;
    size_t place = (size_t)(last - (uint32_t *)deaths->data);
    swap_indices(deaths->data, place, random_below(random, place + 1));
}

static void ageing_plan(struct ageing *ageing, size_t capacity, size_t live, size_t mean_lifetime,
                        uint64_t seed) {
    struct random random = random_stream(seed, "sparks");
    size_t mean_steps = size_min(mean_lifetime, MOST_AGEING_STEPS / 2);
    *ageing = (struct ageing){.steps = 2 * mean_steps, .capacity = capacity};
    for (size_t left = capacity, to_keep = live; left > 0; left--) {
        /* What is left of uniform lifetimes at a random moment is spread as the lesser of two. */
        size_t one = random_lifetime(&random, mean_steps);
        size_t other = random_lifetime(&random, mean_steps);
        bool kept = random_below(&random, left) < to_keep;
        to_keep -= kept;
        add_object(ageing, &random, kept ? size_min(one, other) : 0, mean_lifetime);
    }
    for (size_t step = 1; step < ageing->steps; step++) {
        ageing->spawns[step] = deaths_in(ageing, step);
        for (size_t i = 0; i < ageing->spawns[step]; i++) {
            add_object(ageing, &random, step + random_lifetime(&random, mean_steps), mean_lifetime);
        }
    }
}

static void ageing_free(struct ageing *ageing) {
    buffer_free(&ageing->sparks);
    for (size_t step = 0; step <= ageing->steps; step++) {
        buffer_free(&ageing->deaths[step]);
    }
}

static const struct cd_spark *ageing_survivor(const struct ageing *ageing, size_t index) {
    const uint32_t *serials = ageing->deaths[ageing->steps].data;
    return (const struct cd_spark *)ageing->sparks.data + serials[index];
}

static size_t gather_handles(const struct ageing *ageing, size_t step, const uint64_t *by_serial,
                             uint64_t *handles) {
    const uint32_t *serials = ageing->deaths[step].data;
    for (size_t i = 0; i < deaths_in(ageing, step); i++) {
        handles[i] = by_serial[serials[i]];
    }
    return deaths_in(ageing, step);
}

/* On an empty pool. `by_serial` has room for every object, and `handles` for the capacity; it gets
 * those of the survivors. False if out of memory. */
static bool ageing_play(const struct ageing *ageing, const struct cd_pool_operations *variant,
                        void *state, uint64_t *by_serial, uint64_t *handles, size_t *refused) {
    if (ageing->capacity == 0) {
        return true;
    }
    const struct cd_spark *sparks = ageing->sparks.data;
    __typeof__(variant->spawn) spawn =
        variant->spawn_untimed ? variant->spawn_untimed : variant->spawn;
    bool going = spawn(state, sparks, ageing->capacity, by_serial, refused);
    for (size_t step = 0, born = ageing->capacity; going && step < ageing->steps;
         born += ageing->spawns[step++]) {
        variant->kill(state, handles, gather_handles(ageing, step, by_serial, handles));
        going = spawn(state, sparks + born, ageing->spawns[step], by_serial + born, refused);
    }
    gather_handles(ageing, ageing->steps, by_serial, handles);
    return going;
}

/* --- A recording as the frames of `pool`: each lifetime is an object that lives as long. */

struct spawn_list {
    struct cd_spark *sparks; /* each with its unit as the serial */
    size_t *starts;          /* for each frame, and the end */
};

static struct spawn_list spawn_list_make(const struct recording *recording) {
    struct lifetime_row *lifetimes = find_lifetimes(recording);
    size_t count = count_lifetimes(recording, lifetimes);
    struct spawn_list list = {must_allocate(count, sizeof *list.sparks),
                              must_allocate(recording->frame_count + 1, sizeof *list.starts)};
    count = 0;
    for (size_t f = 0, row = 0; f < recording->frame_count; list.starts[++f] = count) {
        for (size_t end = row + recording->frames[f].row_count; row < end; row++) {
            const struct recording_row *at = &recording->rows[row];
            const struct recording_row *next = &recording->rows[lifetimes[row].next];
            if (lifetimes[row].arrives) {
                list.sparks[count++] =
                    (struct cd_spark){{at->x, at->y, at->z},
                                      lifetimes[row].frames_left,
                                      {next->x - at->x, next->y - at->y, next->z - at->z},
                                      at->unit};
            }
        }
    }
    free(lifetimes);
    return list;
}

static void spawn_list_free(struct spawn_list *list) {
    free(list->sparks);
    free(list->starts);
}

static int compare_serials(const void *left, const void *right) {
    uint32_t a = ((const struct cd_spark *)left)->serial;
    uint32_t b = ((const struct cd_spark *)right)->serial;
    return (a > b) - (a < b);
}

/* Sorts them, and prints a row for each. */
static void print_sparks(const struct recording *recording, size_t frame, struct cd_spark *sparks,
                         size_t count, FILE *stream) {
    qsort(sparks, count, sizeof *sparks, compare_serials);
    for (size_t i = 0; i < count; i++) {
        fprintf(stream, "%" PRId64, recording->frames[frame].number);
        recording_print_id(recording, sparks[i].serial, stream);
        fprintf(stream, ",%" PRIu32 "\n", sparks[i].frames_left);
    }
}

/* --- The workload: its parameters, input and frames. */

enum { OCCUPANCY, LIFETIME };

static const struct parameter parameters[] = {
    [OCCUPANCY] = {"occupancy", "the fraction of slots in use, on average", PARAMETER_REAL,
                   .default_value = 0.5, .most = 1, .corners = {0.02, 1}, .shapes_input = true},
    [LIFETIME] = {"lifetime", "the frames that an object lives, on average", PARAMETER_INTEGER,
                  .default_value = 60, .least = 1, .most = 1e6, .corners = {1, 3},
                  .shapes_input = true},
};

enum { FRAME, BURST, EDGE_CASES };

static const struct scenario scenarios[] = {
    [FRAME] = {"frame", "spawn, animate, and reclaim those whose lifetime ends", .headline = true},
    [BURST] = {"burst", "kill n/8 at random and spawn as many, with no animation"},
    [EDGE_CASES] = {"edge_cases", "a full pool, an empty one, lifetimes from 0 to 2^32 - 1",
                    .edge_cases = true},
};

static const struct preset_sweep sweeps[] = {
    {"frame", "occupancy", .quick = "0.05,0.95", .full = "0.25,0.75,0.99"},
    {"burst", "occupancy", .full = "0.25,0.9,0.99"},
};

struct world {
    struct ageing ageing;
    size_t survivors;
    struct spawn_list recorded; /* in place of the others, for a recording */
};

/* Followed by its sparks, and the handles to kill. */
struct frame {
    uint32_t kills, spawns;
    uint32_t first_handle; /* where in `handles` the new ones go */
    float dt;              /* 0 for no animation */
};

struct run {
    const struct workload_context *context;
    struct cd_pool_operations variant;
    void *state;
    struct random random;
    struct frame_queue queue;
    uint32_t serial;
    double spawns_owed;
    size_t refused;
    struct playhead head;

    /* Of the live objects, in the scenarios that kill. A handle exists only once its spawn has been
     * played, so bursts are prepared in groups, which kill none that the group itself spawned. */
    uint64_t *handles;
    size_t live, replaced;
    uint32_t *frames_left; /* by handle, in edge cases */
};

static void *make_world(const struct trial *trial) {
    struct world *world = must_allocate(1, sizeof *world);
    if (trial->recording) {
        world->recorded = spawn_list_make(trial->recording);
    } else {
        world->survivors = (size_t)llround(trial->values[OCCUPANCY] * (double)trial->n);
        ageing_plan(&world->ageing, trial->n, world->survivors, (size_t)trial->values[LIFETIME],
                    trial->seed);
    }
    return world;
}

static void free_world(void *opaque) {
    struct world *world = opaque;
    ageing_free(&world->ageing);
    spawn_list_free(&world->recorded);
    free(world);
}

static void close_run(void *opaque) {
    struct run *run = opaque;
    if (run->state) {
        run->variant.destroy(run->state);
    }
    free(run->handles);
    free(run->frames_left);
    free(run);
}

static size_t most_spawns(const struct trial *trial) {
    return trial->scenario->edge_cases ? trial->n + 3 : trial->n;
}

static void *open_run(const struct workload_context *context) {
    const struct world *world = context->world;
    size_t n = context->trial->n;
    struct run *run = must_allocate(1, sizeof *run);
    run->context = context;
    run->random = random_stream(context->trial->seed, "frames");
    run->serial = (uint32_t)world->ageing.objects;
    run->handles = must_allocate(n + most_spawns(context->trial), sizeof *run->handles);
    run->live = world->survivors;
    run->variant = *(const struct cd_pool_operations *)context->variant->operations;
    run->state = run->variant.create(context->allocator, n);
    if (run->state && context->trial->recording) {
        return run;
    }
    uint64_t *by_serial = export_space(context, world->ageing.objects, sizeof *by_serial);
    if (!run->state || !ageing_play(&world->ageing, &run->variant, run->state, by_serial,
                                    run->handles, &run->refused)) {
        close_run(run);
        return NULL;
    }
    if (context->trial->scenario->edge_cases) {
        run->frames_left = must_allocate(n + most_spawns(context->trial), sizeof *run->frames_left);
        for (size_t i = 0; i < run->live; i++) {
            run->frames_left[i] = ageing_survivor(&world->ageing, i)->frames_left;
        }
    }
    return run;
}

static struct cd_spark *sparks_of(const struct frame *frame) {
    return (struct cd_spark *)(frame + 1);
}

static uint64_t *victims_of(const struct frame *frame) {
    return (uint64_t *)(sparks_of(frame) + frame->spawns);
}

static void write_sparks(struct run *run, struct frame *frame) {
    for (size_t i = 0; i < frame->spawns; i++) {
        size_t lifetime =
            random_lifetime(&run->random, (size_t)run->context->trial->values[LIFETIME]);
        sparks_of(frame)[i] = make_spark(&run->random, run->serial++, lifetime);
    }
}

static void write_burst(struct run *run, struct frame *frame, size_t size) {
    *frame = (struct frame){(uint32_t)size, (uint32_t)size, (uint32_t)run->replaced, 0};
    write_sparks(run, frame);
    for (size_t i = 0; i < size; i++, run->replaced++) {
        size_t victim = run->replaced + random_below(&run->random, run->live - run->replaced);
        victims_of(frame)[i] = run->handles[victim];
        run->handles[victim] = run->handles[run->replaced];
    }
}

static void forget(struct run *run, size_t index) {
    run->handles[index] = run->handles[--run->live];
    run->frames_left[index] = run->frames_left[run->live];
}

/* Mostly short-lived. The other lifetimes are around the widths that a counter might have. */
static struct cd_spark make_awkward_spark(struct run *run) {
    struct random *random = &run->random;
    size_t lifetime = random_below(random, 6);
    if (random_chance(random, 0.1)) {
        size_t bits = 8 * (1 + random_below(random, 4)) - random_below(random, 2);
        lifetime = size_min(((size_t)1 << bits) - 1 + random_below(random, 3), UINT32_MAX);
    }
    /* Serials stay distinct, and every other one counts down from the largest. */
    uint32_t serial = run->serial++;
    return make_spark(random, serial % 2 ? ~serial : serial, lifetime);
}

/* Keeps its own account of who is alive, since only those may be killed. */
static void write_edge_cases(struct run *run, struct frame *frame) {
    struct random *random = &run->random;
    for (size_t i = run->live; i-- > 0;) {
        if (run->frames_left[i] == 0) {
            forget(run, i);
        }
    }
    frame->kills =
        (uint32_t)(random_chance(random, 0.15) ? run->live
                                               : random_below(random, run->live / 2 + 1));
    frame->spawns = (uint32_t)random_below(random, most_spawns(run->context->trial) + 1);
    frame->dt = random_chance(random, 0.6) ? 0.25f : 0;
    for (size_t i = 0; i < frame->kills; i++) {
        size_t victim = random_below(random, run->live);
        victims_of(frame)[i] = run->handles[victim];
        forget(run, victim);
    }
    frame->first_handle = (uint32_t)run->live;
    for (size_t i = 0, held = run->live; i < frame->spawns; i++) {
        sparks_of(frame)[i] = make_awkward_spark(run);
        uint32_t lifetime = sparks_of(frame)[i].frames_left;
        bool admitted = lifetime > 0 && held < run->context->trial->n;
        held += admitted;
        run->frames_left[run->live++] = admitted ? lifetime : 0;
    }
    for (size_t i = 0; frame->dt > 0 && i < run->live; i++) {
        run->frames_left[i] -= run->frames_left[i] > 0;
    }
}

static size_t prepare(void *opaque, size_t wanted) {
    struct run *run = opaque;
    const struct trial *trial = run->context->trial;
    if (trial->recording) {
        return wanted;
    }
    ptrdiff_t scenario = trial->scenario - scenarios;
    double spawn_rate = trial->values[OCCUPANCY] * (double)trial->n / trial->values[LIFETIME];
    size_t most = scenario == FRAME ? (size_t)spawn_rate + 1 : most_spawns(trial);
    if (scenario == BURST) {
        most = size_min(divide_up(trial->n, 8), run->live);
        run->replaced = run->replaced + most > run->live ? 0 : run->replaced;
        wanted = most ? size_min(wanted, (run->live - run->replaced) / most) : wanted;
    }
    size_t count = frame_queue_load(
        &run->queue, run->context->input, scenario == EDGE_CASES ? 1 : wanted,
        sizeof(struct frame) + most * (sizeof(struct cd_spark) + sizeof(uint64_t)));
    for (size_t i = 0; i < count; i++) {
        struct frame *frame = frame_queue_at(&run->queue, i);
        if (scenario == FRAME) {
            *frame = (struct frame){.spawns = (uint32_t)take_owed(&run->spawns_owed, spawn_rate)};
            frame->dt = random_between(&run->random, 0.015, 0.018);
            write_sparks(run, frame);
        } else if (scenario == BURST) {
            write_burst(run, frame, most);
        } else {
            write_edge_cases(run, frame);
        }
    }
    return count;
}

static bool play_recorded(struct run *run, size_t frames) {
    const struct spawn_list *list = &((const struct world *)run->context->world)->recorded;
    while (frames-- > 0) {
        playhead_advance(&run->head, run->context->trial->recording);
        const size_t *starts = &list->starts[run->head.frame];
        begin_phase(run->context, "spawn");
        if (!run->variant.spawn(run->state, list->sparks + starts[0], starts[1] - starts[0],
                                run->handles, &run->refused)) {
            return false;
        }
        begin_phase(run->context, "animate");
        run->variant.animate(run->state, 1);
    }
    return true;
}

static bool play(void *opaque, size_t frames) {
    struct run *run = opaque;
    if (run->context->trial->recording) {
        return play_recorded(run, frames);
    }
    while (frames-- > 0) {
        const struct frame *frame = frame_queue_advance(&run->queue);
        begin_phase(run->context, "kill");
        run->variant.kill(run->state, victims_of(frame), frame->kills);
        begin_phase(run->context, "spawn");
        if (!run->variant.spawn(run->state, sparks_of(frame), frame->spawns,
                                run->handles + frame->first_handle, &run->refused)) {
            return false;
        }
        if (frame->dt > 0) {
            begin_phase(run->context, "animate");
            run->variant.animate(run->state, frame->dt);
        }
    }
    return true;
}

#define FIELD(member, type) RECORD_FIELD(struct cd_spark, member, FIELD_##type)
static const struct record_field spark_fields[] = {
    FIELD(position[0], FLOAT), FIELD(position[1], FLOAT), FIELD(position[2], FLOAT),
    FIELD(frames_left, U32),   FIELD(velocity[0], FLOAT), FIELD(velocity[1], FLOAT),
    FIELD(velocity[2], FLOAT),
};
static const struct record_kind spark_record = {"object", "object states",
                                                RECORD_OF(struct cd_spark, spark_fields)};

static const struct record_field refusal_fields[] = {{"refused spawns", FIELD_U64, 0}};
static const struct record_kind pool_record = {"the pool of capacity",
                                               RECORD_OF(uint64_t, refusal_fields)};

static void observe_run(void *opaque, struct observer *observer) {
    const struct run *run = opaque;
    size_t room =
        run->context->trial->n + (run->frames_left ? 4 * most_spawns(run->context->trial) : 0);
    struct cd_spark *sparks = export_space(run->context, room, sizeof *sparks);
    size_t count = size_min(room, run->variant.export_all(run->state, sparks));
    for (size_t i = 0; i < count; i++) {
        observe(observer, &spark_record, sparks[i].serial, &sparks[i]);
    }
    observe(observer, &pool_record, run->context->trial->n, &(uint64_t){run->refused});
}

static void replay(void *opaque, FILE *stream) {
    const struct run *run = opaque;
    const struct trial *trial = run->context->trial;
    struct cd_spark *sparks = export_space(run->context, trial->n, sizeof *sparks);
    size_t count = size_min(trial->n, run->variant.export_all(run->state, sparks));
    print_sparks(trial->recording, run->head.frame, sparks, count, stream);
}

const struct workload workload_pool = {
    .name = "pool",
    .summary = "the allocator against object pools",
    .question = "How should a pool of short-lived objects find a free slot?",
    .plain = "first_fit",
    .cure = "free_list",
    .threshold = "n",
    .threshold_limit = 4,
    .item = "slot",
    .items = "slots",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .scenarios = scenarios,
    .scenario_count = COUNT_OF(scenarios),
    .sweeps = sweeps,
    .sweep_count = COUNT_OF(sweeps),
    .item_bytes = sizeof(struct cd_spark),
    .harness_bytes = 180,
    .run_bytes = 12,
    .replay_header = "frame,id,frames_left",
    .make_world = make_world,
    .free_world = free_world,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .replay = replay,
    .close = close_run,
};
