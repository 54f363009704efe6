/* The workload of `manager`: its scenarios, and how a variant plays their frames. */
#include "base/storage.h"
#include "patterns/frame_queue.h"
#include "patterns/manager/script.h"
#include "patterns/sort.h"
#include "patterns/workload.h"

#include <stdlib.h>
#include <string.h>

/* --- What all variants of a `manager` duel start from: the ids, and the objects held at first. */

struct manager_world {
    struct id_set set;
    uint32_t *order;           /* all members, the n that start out held first */
    struct cd_object *objects; /* those n */
    uint64_t *expected_ids;
    size_t expected_count;
    struct register_book recorded; /* for a recording, in place of the first three */
};

static struct manager_world *make_recorded_world(const struct trial *trial) {
    struct manager_world world = {.recorded = register_book_make(trial->recording, trial->seed)};
    world.expected_count = world.recorded.set.count;
    world.expected_ids =
        must_copy(world.recorded.set.ids, world.expected_count, sizeof *world.expected_ids);
    sort_keys(world.expected_ids, world.expected_count);
    return must_copy(&world, 1, sizeof world);
}

static struct manager_world *manager_world_make(const struct trial *trial, enum id_style style) {
    if (trial->recording) {
        return make_recorded_world(trial);
    }
    struct random random = random_stream(trial->seed, "objects");
    size_t members = script_member_count(trial->n);
    bool edge_cases = trial->scenario->edge_cases;
    struct manager_world world = {.set = id_set_make(style, members, trial->seed, edge_cases),
                                  .order = must_allocate(members, sizeof *world.order),
                                  .objects = must_allocate(trial->n, sizeof *world.objects),
                                  .expected_ids =
                                      must_allocate(members, sizeof *world.expected_ids)};
    random_permutation(&random, world.order, members);

    bool *expected = must_allocate(members, sizeof *expected);
    for (size_t i = 0; i < trial->n; i++) {
        world.objects[i] = make_object(&world.set, world.order[i], &random);
        expected[world.order[i]] = true;
    }
    for (size_t member = 0; member < members; member++) {
        if (!edge_cases || expected[member] || random_chance(&random, 0.5)) {
            world.expected_ids[world.expected_count++] = world.set.ids[member];
        }
    }
    free(expected);
    return must_copy(&world, 1, sizeof world);
}

static void manager_world_free(void *opaque) {
    struct manager_world *world = opaque;
    id_set_free(&world->set);
    free(world->order);
    free(world->objects);
    free(world->expected_ids);
    register_book_free(&world->recorded);
    free(world);
}

/* --- The input of one frame of `manager`: the script's members, turned into keys and objects. */

/* On the queue, a frame's shape is followed by these arrays. */
struct frame_layout {
    size_t keys_at; /* of the finds, then of the erases */
    size_t objects_at;
    size_t names_at; /* of the finds, the erases and the inserts */
    size_t bytes;
};

struct frame_writer {
    const struct id_set *set;
    const uint64_t *key_of;   /* by member: its id, or its latest handle */
    const struct name *names; /* by member; NULL if nothing is hashed */
    struct frame_layout layout;
    struct random random;
};

static struct frame_layout frame_layout_for(struct frame_shape largest, bool named) {
    size_t keys = (size_t)largest.finds + largest.erases;
    struct frame_layout layout = {.keys_at = round_up(sizeof largest, sizeof(uint64_t))};
    layout.objects_at = layout.keys_at + keys * sizeof(uint64_t);
    layout.names_at = layout.objects_at + largest.inserts * sizeof(struct cd_object);
    layout.bytes = layout.names_at + (named ? keys + largest.inserts : 0) * sizeof(struct name);
    return layout;
}

static void write_keys(const struct frame_writer *writer, const uint32_t *members, size_t count,
                       uint64_t *keys, struct name *names) {
    for (size_t i = 0; i < count; i++) {
        keys[i] = writer->names ? 0 : writer->key_of[members[i]];
        if (writer->names) {
            names[i] = writer->names[members[i]];
        }
    }
}

/* Writes the script's latest frame. */
static void write_scripted_frame(struct frame_writer *writer, const struct script *script,
                                 char *frame) {
    struct frame_shape shape = script->shape;
    uint64_t *keys = (uint64_t *)(frame + writer->layout.keys_at);
    struct cd_object *objects = (struct cd_object *)(frame + writer->layout.objects_at);
    struct name *names = (struct name *)(frame + writer->layout.names_at);

    memcpy(frame, &shape, sizeof shape);
    write_keys(writer, script->finds, shape.finds, keys, names);
    write_keys(writer, script->erases, shape.erases, keys + shape.finds,
               writer->names ? names + shape.finds : NULL);
    for (size_t i = 1; shape.dependent && i < shape.finds; i++) {
        keys[i] ^= script->found[i - 1] ? tag_of_member(script->finds[i - 1]) : CD_NOT_FOUND;
    }
    for (size_t i = 0; i < shape.inserts; i++) {
        objects[i] = make_object(writer->set, script->inserts[i], &writer->random);
        if (writer->names) {
            names[(size_t)shape.finds + shape.erases + i] = writer->names[script->inserts[i]];
        }
    }
}

/* --- The workload: its parameters, input and frames. */

enum { IDS, MISS };

static const char *const id_styles[] = {[IDS_SEQUENTIAL] = "sequential",
                                        [IDS_RANDOM] = "random",
                                        [IDS_STRIDED] = "strided",
                                        [IDS_NAMES] = "names",
                                        NULL};

static const struct parameter parameters[] = {
    [IDS] = {"ids", "what the ids look like; names are strings, and hashing them is timed",
             PARAMETER_CHOICE, .default_value = IDS_RANDOM, .choices = id_styles,
             .shapes_input = true},
    [MISS] = {"miss", "the fraction of lookups that are for absent ids", PARAMETER_REAL,
              .default_value = 0.1, .most = 1, .corners = {0, 1}, .shapes_input = true},
};

static const struct scenario scenarios[] = {
    [MIXED] = {"mixed", "one iteration, n/4 finds, n/32 replacements", .cycle = REPLACEMENT_CYCLE,
               .headline = true},
    [ITERATE] = {"iterate", "one iteration"},
    [FIND] = {"find", "n finds in one batch"},
    [FIND_DEPENDENT] = {"find_dependent", "n finds, each key coming from the last result"},
    [FIND_SINGLE] = {"find_single", "n finds, one for each call"},
    [INSERT] = {"insert", "n inserts into an empty manager, growth included, and one find"},
    [ERASE] = {"erase", "n/2 erases from a full manager, and one find"},
    [CHURN] = {"churn", "n/4 replacements"},
    [HANDLES] = {"handles", "as mixed, but a variant may issue its own keys",
                 .cycle = REPLACEMENT_CYCLE},
    [EDGE_CASES] = {"edge_cases",
                    "absent, duplicate, unexpected and extreme ids; erasing everything",
                    .edge_cases = true},
    [HANDLE_EDGE_CASES] = {"handle_edge_cases",
                           "null, stale and repeated handles; erasing everything",
                           .edge_cases = true},
};

static const struct preset_sweep sweeps[] = {
    {"mixed", "heap", .quick = "fresh", .full = "shuffled"},
    {"mixed", "ids", .full = "sequential,strided,names"},
    {"find", "miss", .full = "0,0.5,1"},
};

/* Inserts come in batches this small, so that no variant can size itself for all at once. */
enum { GROWTH_BATCH = 64 };

struct run {
    const struct workload_context *context;
    struct cd_manager_operations variant;
    void *state;
    struct script script;
    struct frame_writer writer;
    struct frame_queue queue;
    uint64_t *tags;
    size_t answered;
    struct playhead head;

    /* For a variant that issues handles: the latest for each member, and those of the prepared
     * frames, which are filed under their members once the timer has stopped. */
    uint64_t *handle_of;
    uint64_t *issued;
    uint32_t *issued_for;
    size_t issued_count;
};

static enum manager_scenario scenario_of(const struct scenario *scenario) {
    return (enum manager_scenario)(scenario - scenarios);
}

static bool allows_handles(const struct scenario *scenario) {
    return scenario == &scenarios[HANDLES] || scenario == &scenarios[HANDLE_EDGE_CASES];
}

static const char *exclusion(const struct cd_variant *variant, const struct scenario *scenario) {
    const struct cd_manager_operations *operations = variant->operations;
    return operations->issue && !allows_handles(scenario)
               ? "it issues its own handles, so it races in scenario handles only"
               : NULL;
}

static void *make_world(const struct trial *trial) {
    return manager_world_make(trial, (enum id_style)trial->values[IDS]);
}

static bool create_state(struct run *run) {
    const struct manager_world *world = run->context->world;
    size_t n = run->script.n;
    bool starts_empty = run->variant.issue || run->script.scenario == INSERT;
    struct cd_manager_setup setup = {world->objects ? world->objects : world->recorded.inserts,
                                     starts_empty ? 0 : n, world->expected_ids,
                                     world->expected_count};
    run->state = run->variant.create(run->context->allocator, &setup);
    if (!run->state || !run->variant.issue) {
        return run->state != NULL;
    }
    memcpy(run->issued_for, world->order, n * sizeof *run->issued_for);
    run->issued_count = n;
    return run->variant.issue(run->state, world->objects, n, run->issued);
}

static void close_run(void *opaque) {
    struct run *run = opaque;
    if (run->state) {
        run->variant.destroy(run->state);
    }
    script_free(&run->script);
    free(run->handle_of);
    free(run->issued);
    free(run->issued_for);
    free(run);
}

/* A table that has only been filled has no tombstones, and its objects are in their first order. */
static size_t settling_frames(const struct trial *trial) {
    return trial->recording ? 0 : script_settling_frames(scenario_of(trial->scenario));
}

static void *open_run(const struct workload_context *context) {
    const struct trial *trial = context->trial;
    const struct manager_world *world = context->world;
    struct run *run = must_allocate(1, sizeof *run);
    run->context = context;
    run->variant = *(const struct cd_manager_operations *)context->variant->operations;
    /* A recording needs no script, but starts empty as that scenario does. */
    run->script = (struct script){
        .scenario = trial->recording ? INSERT : scenario_of(trial->scenario),
        .n = trial->n,
        .miss = trial->values[MISS],
        .counts_up = trial->values[IDS] == IDS_SEQUENTIAL || trial->values[IDS] == IDS_STRIDED,
        .random = random_stream(trial->seed, "frames")};
    if (!trial->recording) {
        script_start(&run->script, world->order);
    }
    if (run->variant.issue) {
        run->handle_of = must_allocate(world->set.count, sizeof *run->handle_of);
        run->issued = must_allocate(world->set.count, sizeof *run->issued);
        run->issued_for = must_allocate(world->set.count, sizeof *run->issued_for);
    }
    /* Where callers keep their keys, nobody hashes a name again. */
    const struct name *names = allows_handles(trial->scenario) ? NULL : world->set.names;
    struct frame_shape largest = script_largest_frame(run->script.scenario, trial->n);
    run->writer = (struct frame_writer){.set = &world->set,
                                        .key_of = run->handle_of ? run->handle_of : world->set.ids,
                                        .names = names,
                                        .layout = frame_layout_for(largest, names != NULL),
                                        .random = random_stream(trial->seed, "newcomers")};
    if (!create_state(run)) {
        close_run(run);
        return NULL;
    }
    return run;
}

static void file_issued_handles(struct run *run) {
    for (size_t i = 0; i < run->issued_count; i++) {
        uint64_t *handle = &run->handle_of[run->issued_for[i]];
        uint64_t *stale = &run->handle_of[script_stale_member(&run->script)];
        if (run->script.scenario == HANDLE_EDGE_CASES && *stale == CD_NULL_HANDLE) {
            *stale = *handle;
        }
        *handle = run->issued[i];
    }
    run->issued_count = 0;
}

static size_t prepare(void *opaque, size_t wanted) {
    struct run *run = opaque;
    struct script *script = &run->script;
    if (run->context->trial->recording) {
        run->tags = buffer_reserve(run->context->output, 2 * script->n, sizeof *run->tags);
        return wanted;
    }
    if (script->frame > 0 && (script->scenario == INSERT || script->scenario == ERASE)) {
        run->variant.destroy(run->state);
        if (!create_state(run)) {
            return 0;
        }
    }
    file_issued_handles(run);

    run->tags =
        buffer_reserve(run->context->output,
                       script_largest_frame(script->scenario, script->n).finds, sizeof *run->tags);
    size_t count =
        frame_queue_load(&run->queue, run->context->input,
                         size_min(wanted, script_lookahead(script)), run->writer.layout.bytes);
    uint32_t *awaiting = run->issued_for;
    for (size_t i = 0; i < count; i++) {
        script_next_frame(script);
        write_scripted_frame(&run->writer, script, frame_queue_at(&run->queue, i));
        if (awaiting) {
            memcpy(awaiting, script->inserts, script->shape.inserts * sizeof *awaiting);
            awaiting += script->shape.inserts;
        }
    }
    return count;
}

static void hash_names(struct frame_shape shape, const struct name *names, uint64_t *keys,
                       struct cd_object *objects) {
    for (size_t i = 0; i < (size_t)shape.finds + shape.erases; i++) {
        keys[i] ^= id_of_name(names++);
    }
    for (size_t i = 0; i < shape.inserts; i++) {
        objects[i].id = id_of_name(names++);
    }
}

static void find_singly(const struct run *run, const uint64_t *keys, size_t count) {
    const struct cd_manager_operations variant = run->variant;
    const void *state = run->state;
    uint64_t *tags = run->tags;
    note_touch(run->context, keys, count * sizeof *keys);
    note_touch(run->context, tags, count * sizeof *tags);
    for (size_t i = 0; variant.find_single && i < count; i++) {
        tags[i] = variant.find_single(state, keys[i]);
    }
    for (size_t i = 0; !variant.find_single && i < count; i++) {
        variant.find(state, &keys[i], 1, &tags[i]);
    }
}

static void find(struct run *run, struct frame_shape shape, const uint64_t *keys) {
    begin_phase(run->context, "find");
    if (shape.singly) {
        find_singly(run, keys, shape.finds);
    } else {
        (shape.dependent ? run->variant.find_dependent : run->variant.find)(run->state, keys,
                                                                            shape.finds, run->tags);
    }
}

static bool insert(struct run *run, const struct cd_object *objects, size_t count) {
    if (run->variant.issue) {
        run->issued_count += count;
        return run->variant.issue(run->state, objects, count,
                                  run->issued + run->issued_count - count);
    }
    size_t batch = run->script.scenario == INSERT ? GROWTH_BATCH : count;
    for (size_t first = 0; first < count; first += batch) {
        if (!run->variant.insert(run->state, objects + first, size_min(batch, count - first))) {
            return false;
        }
    }
    return true;
}

static bool play(void *opaque, size_t frames) {
    struct run *run = opaque;
    const struct frame_layout *layout = &run->writer.layout;
    for (const struct manager_world *world = run->context->world;
         run->context->trial->recording && frames > 0; frames--) {
        playhead_advance(&run->head, run->context->trial->recording);
        if (!play_from_book(&world->recorded, run->head.frame, run->context, &run->variant,
                            run->state, run->tags)) {
            return false;
        }
        run->answered = lookups_in(&world->recorded, run->head.frame);
    }
    while (frames-- > 0) {
        char *frame = frame_queue_advance(&run->queue);
        struct frame_shape shape = *(const struct frame_shape *)frame;
        uint64_t *keys = (uint64_t *)(frame + layout->keys_at);
        struct cd_object *objects = (struct cd_object *)(frame + layout->objects_at);
        if (run->writer.names) {
            begin_phase(run->context, "hash_names");
            note_touch(run->context, keys, layout->bytes - layout->keys_at);
            hash_names(shape, (const struct name *)(frame + layout->names_at), keys, objects);
        }
        if (shape.iterates) {
            begin_phase(run->context, "iterate");
            run->variant.iterate(run->state);
        }
        if (shape.finds > 0 && !shape.finds_last) {
            find(run, shape, keys);
        }
        if (shape.erases > 0) {
            begin_phase(run->context, "erase");
            run->variant.erase(run->state, keys + shape.finds, shape.erases);
        }
        begin_phase(run->context, "insert");
        if (shape.inserts > 0 && !insert(run, objects, shape.inserts)) {
            return false;
        }
        if (shape.finds_last) {
            find(run, shape, keys);
        }
        run->answered = shape.finds;
    }
    return true;
}

#define FIELD(member, type) RECORD_FIELD(struct cd_object, member, FIELD_##type)
static const struct record_field object_fields[] = {
    FIELD(tag, U64),           FIELD(position[0], FLOAT), FIELD(position[1], FLOAT),
    FIELD(position[2], FLOAT), FIELD(position[3], FLOAT), FIELD(velocity[0], FLOAT),
    FIELD(velocity[1], FLOAT), FIELD(velocity[2], FLOAT), FIELD(velocity[3], FLOAT),
    FIELD(age, U32),           FIELD(payload[0], U32),    FIELD(payload[1], U32),
    FIELD(payload[2], U32),
};
static const struct record_kind object_record = {.name = "object",
                                                 RECORD_OF(struct cd_object, object_fields)};

static const struct record_field tag_field = {"tag", FIELD_U64, 0};
static const struct record_kind lookup_record = {.name = "lookup",
                                                 .tallied = "lookups",
                                                 .size = sizeof(uint64_t),
                                                 .fields = &tag_field,
                                                 .field_count = 1};

static void observe_run(void *opaque, struct observer *observer) {
    const struct run *run = opaque;
    for (size_t i = 0; i < run->answered; i++) {
        observe(observer, &lookup_record, i, &run->tags[i]);
    }
    /* Spare room, so that a variant which holds too many is told so and does not just crash. */
    size_t room = run->script.n + run->script.n / 4 + 64;
    room += run->context->trial->scenario->edge_cases ? 4 * run->script.member_count : 0;
    struct cd_object *objects = export_space(run->context, room, sizeof *objects);
    size_t count = size_min(room, run->variant.export_all(run->state, objects));
    for (size_t i = 0; i < count; i++) {
        observe(observer, &object_record, objects[i].id, &objects[i]);
    }
}

static void replay(void *opaque, FILE *stream) {
    const struct run *run = opaque;
    const struct manager_world *world = run->context->world;
    print_lookups(&world->recorded, run->context->trial->recording, run->head.frame, run->tags,
                  stream);
}

const struct workload workload_manager = {
    .name = "manager",
    .summary = "vector against sorted against hash against packed map",
    .question = "How should objects be kept that are updated every frame and looked up by id?",
    .plain = "vector",
    .cure = "packed_map",
    .threshold = "n",
    .threshold_limit = 2,
    .item = "object",
    .items = "objects",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .scenarios = scenarios,
    .scenario_count = COUNT_OF(scenarios),
    .sweeps = sweeps,
    .sweep_count = COUNT_OF(sweeps),
    .item_bytes = 100,
    .harness_bytes = 320,
    .run_bytes = 32,
    .replay_header = "frame,id,found",
    .exclusion = exclusion,
    .settling_frames = settling_frames,
    .make_world = make_world,
    .free_world = manager_world_free,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .replay = replay,
    .close = close_run,
};
