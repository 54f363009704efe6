/* The workload of `squads`. Deaths and disbandments have no memory, so a world in which every squad
 * has soldiers from all over is already the steady state. */
#include "squads/squads.h"
#include "base/random.h"
#include "base/storage.h"
#include "patterns/frame_queue.h"
#include "patterns/workload.h"

#include <math.h>
#include <stdlib.h>

/* --- Draws each frame's lots outside the timer. For that it follows who is alive and who is in
 * which squad, as the contract decides it, but not where anyone stands. */

struct lots {
    struct buffer soldiers;    /* the living, in the order of their ids */
    struct buffer squads;      /* all that there have been, by id */
    struct buffer live_squads; /* their ids, in order */
    uint32_t last_soldier;
};

struct soldier {
    uint32_t id, squad;
};

struct squad {
    uint32_t vacancies; /* 0 once it has been full */
    bool disbanded;
};

static struct squad *squad_with(const struct lots *lots, uint32_t id) {
    return (struct squad *)lots->squads.data + id;
}

static uint32_t next_squad_id(const struct lots *lots) {
    return (uint32_t)(lots->squads.used / sizeof(struct squad));
}

static void append_id(struct buffer *ids, uint32_t id) {
    *(uint32_t *)buffer_append(ids, sizeof id) = id;
}

static void add_soldier(struct lots *lots, uint32_t squad) {
    *(struct soldier *)buffer_append(&lots->soldiers, sizeof(struct soldier)) =
        (struct soldier){++lots->last_soldier, squad};
}

static void add_squad(struct lots *lots, struct cd_squad squad) {
    append_id(&lots->live_squads, next_squad_id(lots));
    *(struct squad *)buffer_append(&lots->squads, sizeof(struct squad)) =
        (struct squad){squad.waiting ? squad.files * squad.ranks - squad.soldier_count : 0};
}

static void lots_start(struct lots *lots, const struct cd_squads_setup *setup) {
    *lots = (struct lots){0};
    /* CD_NO_SQUAD counts as disbanded, since its soldiers are free too. */
    *(struct squad *)buffer_append(&lots->squads, sizeof(struct squad)) =
        (struct squad){.disbanded = true};
    for (size_t i = 0; i < setup->soldier_count; i++) {
        add_soldier(lots, setup->soldiers[i].squad);
    }
    for (size_t i = 0; i < setup->squad_count; i++) {
        add_squad(lots, setup->squads[i]);
    }
}

static void lots_free(struct lots *lots) {
    buffer_free(&lots->soldiers);
    buffer_free(&lots->squads);
    buffer_free(&lots->live_squads);
}

/* Returns whether any squad was waiting. */
static bool recruit(const struct lots *lots) {
    struct soldier *soldiers = lots->soldiers.data;
    size_t count = lots->soldiers.used / sizeof *soldiers;
    const uint32_t *ids = lots->live_squads.data;
    bool any_waiting = false;
    for (size_t i = 0, next = 0; i < lots->live_squads.used / sizeof *ids; i++) {
        struct squad *squad = squad_with(lots, ids[i]);
        any_waiting |= squad->vacancies > 0;
        for (; squad->vacancies > 0 && next < count; next++) {
            if (squad_with(lots, soldiers[next].squad)->disbanded) {
                soldiers[next].squad = ids[i];
                squad->vacancies--;
            }
        }
    }
    return any_waiting;
}

static size_t draw_deaths(struct lots *lots, struct cd_lottery lottery, struct buffer *dying) {
    struct soldier *soldiers = lots->soldiers.data;
    size_t count = lots->soldiers.used / sizeof *soldiers;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (cd_picks(lottery, soldiers[i].id)) {
            struct squad *squad = squad_with(lots, soldiers[i].squad);
            squad->vacancies += squad->vacancies > 0;
            append_id(dying, soldiers[i].id);
        } else {
            soldiers[kept++] = soldiers[i];
        }
    }
    lots->soldiers.used = kept * sizeof *soldiers;
    return count - kept;
}

static size_t draw_disbandments(struct lots *lots, struct cd_lottery lottery,
                                struct buffer *disbanding) {
    uint32_t *ids = lots->live_squads.data;
    size_t count = lots->live_squads.used / sizeof *ids;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (cd_picks(lottery, ids[i])) {
            squad_with(lots, ids[i])->disbanded = true;
            append_id(disbanding, ids[i]);
        } else {
            ids[kept++] = ids[i];
        }
    }
    lots->live_squads.used = kept * sizeof *ids;
    return count - kept;
}

/* Sets the counts of the frame's lists, and appends their ids to `ids`: those of the marching, then
 * the dying, then the disbanding. Only a frame that `recruits` has the last two. */
static void lots_draw(struct lots *lots, struct cd_squads_frame *frame, bool recruits,
                      struct buffer *ids) {
    const uint32_t *squads = lots->live_squads.data;
    for (size_t i = 0; i < lots->live_squads.used / sizeof *squads; i++) {
        if (cd_picks(frame->marches, squads[i])) {
            append_id(ids, squads[i]);
            frame->marching.count++;
        }
    }
    if (!recruits) {
        return;
    }
    bool any_waiting = recruit(lots);
    frame->dying.count = draw_deaths(lots, frame->deaths, ids);
    frame->disbanding.count = draw_disbandments(lots, frame->disbandments, ids);
    for (size_t i = 0; i < frame->new_soldiers; i++) {
        add_soldier(lots, CD_NO_SQUAD);
    }
    for (size_t i = 0; i < frame->new_squads; i++) {
        add_squad(lots, cd_default_squad(frame, next_squad_id(lots)));
    }
    if (!any_waiting) {
        add_squad(lots, cd_random_squad(frame, next_squad_id(lots)));
    }
}

/* --- The workload: its parameters, input and frames. */

enum { MOVING, TURNOVER, THREADS };

static const struct parameter parameters[] = {
    [MOVING] = {"moving", "the fraction of squads that move in a frame", PARAMETER_REAL,
                .default_value = 0.05, .most = 1, .corners = {0, 1}},
    [TURNOVER] = {"turnover", "the fraction of soldiers that die, and are replaced, in a frame",
                  PARAMETER_REAL, .default_value = 0.001, .most = 0.2, .corners = {0, 0.2}},
    [THREADS] = THREADS_PARAMETER,
};

enum { BATTLE, FORMATION, RECRUIT, EDGE_CASES };

static const struct scenario scenarios[] = {
    [BATTLE] = {"battle", "spawn, die, recruit, form and walk", .headline = true,
                .times_phases = true, .threaded = true},
    [FORMATION] = {"formation", "only moving squads and forming them", .threaded = true},
    [RECRUIT] = {"recruit", "only spawning, dying and recruiting", .threaded = true},
    [EDGE_CASES] = {"edge_cases", "tiny squads, mass deaths, new settings, versions that wrap",
                    .edge_cases = true, .threaded = true},
};

static const struct preset_sweep sweeps[] = {
    {"battle", "threads", .quick = "2"},
    {"formation", "moving", .quick = "1", .full = "0.001,0.01,0.3"},
    {"battle", "turnover", .full = "0,0.0001,0.01"},
};

static const struct cd_squad_settings usual_settings = {
    .margin = 0.25f, .soldier_size = 1, .speed = 6, .files = 10, .ranks = 10};

/* A squad disbands this many times as readily as a soldier dies. */
enum { DISBANDING_ODDS = 4 };

/* New squads have this much more room than there are soldiers to fill it. With less, free soldiers
 * would pile up over hundreds of frames, and each frame would cost more than the last. */
#define SPARE_ROOM 0.1

/* For each soldier that is born. It stays in a squad until it dies or the squad disbands. */
static double squads_needed(void) {
    return (1.0 + DISBANDING_ODDS) / (usual_settings.files * usual_settings.ranks);
}

struct frame {
    struct cd_squads_frame input;
    bool recruits, forms, walks;
};

struct run {
    const struct workload_context *context;
    struct cd_squads_operations variant;
    void *state;
    struct random random;
    struct frame_queue queue;
    struct lots lots;
    struct buffer frames, ids; /* where they are written, until their size is known */
    struct cd_squad_settings settings;
    double soldiers_owed, squads_owed;
    struct cd_formation_work work;
    bool formed;
};

static float world_size(const struct trial *trial) {
    return (float)(20 + 4 * sqrt((double)trial->n));
}

static struct cd_vector random_place(const struct trial *trial, struct random *random) {
    struct cd_vector place;
    place.x = random_between(random, -0.5, 0.5) * world_size(trial);
    place.y = random_between(random, -0.5, 0.5) * world_size(trial);
    return place;
}

/* A squad that has lost soldiers for a lifetime of the kind that it has. */
static struct cd_squad veteran_squad(const struct trial *trial, struct random *random,
                                     uint32_t id) {
    struct cd_squad squad = {id, usual_settings.files, usual_settings.ranks,
                             .position = random_place(trial, random)};
    if (trial->scenario->edge_cases) {
        squad.files = 1 + (uint32_t)random_below(random, 3);
        squad.ranks = 1 + (uint32_t)random_below(random, 3);
    }
    double left = sqrt(sqrt(random_fraction(random))); /* the root is DISBANDING_ODDS */
    squad.soldier_count = (uint32_t)ceil(left * squad.files * squad.ranks);
    return squad;
}

static void *make_world(const struct trial *trial) {
    struct random random = random_stream(trial->seed, "army");
    struct cd_soldier *soldiers = must_allocate(trial->n, sizeof *soldiers);
    uint32_t *links = must_allocate(trial->n, sizeof *links);
    random_permutation(&random, links, trial->n);
    for (uint32_t i = 0; i < trial->n; i++) {
        struct cd_vector place = random_place(trial, &random);
        soldiers[i] = (struct cd_soldier){i + 1, CD_NO_SQUAD, place, place};
        links[i]++;
    }
    struct buffer squads = {0};
    uint32_t squad_count = 0;
    size_t enlisted = trial->scenario->edge_cases ? trial->n - trial->n / 4 : trial->n;
    for (size_t linked = 0; linked < enlisted;) {
        struct cd_squad *squad = buffer_append(&squads, sizeof *squad);
        *squad = veteran_squad(trial, &random, ++squad_count);
        squad->waiting = squad->soldier_count > enlisted - linked;
        squad->soldier_count = (uint32_t)size_min(squad->soldier_count, enlisted - linked);
        for (size_t i = 0; i < squad->soldier_count; i++) {
            soldiers[links[linked++] - 1].squad = squad->id;
        }
    }
    /* The spare squads wait until they disband, and this many are waiting at any time. */
    size_t spare = (size_t)(SPARE_ROOM * squads_needed() * (double)trial->n / DISBANDING_ODDS);
    while (spare-- > 0) {
        *(struct cd_squad *)buffer_append(&squads, sizeof(struct cd_squad)) =
            (struct cd_squad){++squad_count, usual_settings.files, usual_settings.ranks,
                              .waiting = 1, .position = random_place(trial, &random)};
    }
    struct cd_squads_setup setup = {soldiers,
                                    must_copy(squads.data, squad_count, sizeof(struct cd_squad)),
                                    links,
                                    trial->n,
                                    squad_count,
                                    (unsigned)trial->values[THREADS],
                                    .first_version =
                                        trial->scenario->edge_cases ? UINT32_MAX - 9 : 1};
    buffer_free(&squads);
    return must_copy(&setup, 1, sizeof setup);
}

static void free_world(void *opaque) {
    struct cd_squads_setup *setup = opaque;
    free((void *)setup->soldiers);
    free((void *)setup->squads);
    free((void *)setup->links);
    free(setup);
}

static bool uses_workers(const struct cd_variant *variant) {
    const struct cd_squads_operations *operations = variant->operations;
    return operations->uses_threads;
}

static void *open_run(const struct workload_context *context) {
    struct run run = {.context = context,
                      .random = random_stream(context->trial->seed, "frames"),
                      .settings = usual_settings};
    run.variant = *(const struct cd_squads_operations *)context->variant->operations;
    run.state = run.variant.create(context->allocator, context->world);
    if (!run.state) {
        return NULL;
    }
    lots_start(&run.lots, context->world);
    return must_copy(&run, 1, sizeof run);
}

static struct cd_lottery lottery(struct random *random, double chance) {
    return (struct cd_lottery){(uint32_t)random_bits(random), (int32_t)lround(chance * CD_CERTAIN)};
}

static void write_frame(struct run *run, struct frame *frame) {
    const struct trial *trial = run->context->trial;
    struct cd_squads_frame *input = &frame->input;
    ptrdiff_t scenario = trial->scenario - scenarios;
    *frame = (struct frame){{.settings = run->settings, .world_size = world_size(trial)},
                            .recruits = scenario != FORMATION,
                            .forms = scenario != RECRUIT,
                            .walks = scenario == BATTLE};
    input->deaths = lottery(&run->random, trial->values[TURNOVER]);
    input->disbandments = lottery(&run->random, DISBANDING_ODDS * trial->values[TURNOVER]);
    input->marches = lottery(&run->random, trial->values[MOVING]);
    input->barracks = random_place(trial, &run->random);
    input->seed = (uint32_t)random_bits(&run->random);
    input->dt = random_between(&run->random, 0.015, 0.018);

    double births = (double)trial->n * input->deaths.odds / CD_CERTAIN;
    input->new_soldiers = (uint32_t)take_owed(&run->soldiers_owed, births);
    input->new_squads =
        (uint32_t)take_owed(&run->squads_owed, (1 + SPARE_ROOM) * squads_needed() * births);
}

static double awkward_chance(struct random *random) {
    static const double chances[] = {0,    0,    0,    0,    0,    0,   0.01, 0.01,
                                     0.01, 0.01, 0.05, 0.05, 0.05, 0.3, 0.3,  1};
    return chances[random_below(random, COUNT_OF(chances))];
}

static void make_awkward(struct run *run, struct frame *frame) {
    struct random *random = &run->random;
    struct cd_squads_frame *input = &frame->input;
    if (random_chance(random, 0.15)) {
        run->settings.margin = (float)random_below(random, 3) / 4;
        run->settings.soldier_size = (float)(1 + random_below(random, 2));
    }
    run->settings.speed = (float)random_below(random, 3) * 500;
    run->settings.files = 1 + (uint32_t)random_below(random, random_chance(random, 0.03) ? 300 : 4);
    run->settings.ranks = 1 + (uint32_t)random_below(random, random_chance(random, 0.05) ? 60 : 3);
    input->settings = run->settings;
    input->deaths =
        lottery(random, awkward_chance(random) * (random_chance(random, 0.2) ? 1 : 0.1));
    input->disbandments = lottery(random, awkward_chance(random));
    input->marches = lottery(random, awkward_chance(random));
    input->new_soldiers = (uint32_t)random_below(random, run->context->trial->n / 8 + 3);
    input->new_squads = (uint32_t)random_below(random, 4);
    frame->recruits = random_chance(random, 0.8);
    frame->forms = random_chance(random, 0.8);
    frame->walks = random_chance(random, 0.8);
}

/* The frames, and after them the ids of their lists. */
static void queue_frames(struct run *run, size_t count) {
    char *input = buffer_reserve(run->context->input, run->frames.used + run->ids.used, 1);
    run->queue = (struct frame_queue){memcpy(input, run->frames.data, run->frames.used),
                                      sizeof(struct frame)};
    uint32_t *ids = (uint32_t *)(input + run->frames.used);
    if (run->ids.used > 0) {
        memcpy(ids, run->ids.data, run->ids.used);
    }
    for (size_t i = 0; i < count; i++) {
        struct cd_squads_frame *frame = &((struct frame *)frame_queue_at(&run->queue, i))->input;
        frame->marching.ids = ids;
        frame->dying.ids = ids += frame->marching.count;
        frame->disbanding.ids = ids += frame->dying.count;
        ids += frame->disbanding.count;
    }
}

static size_t prepare(void *opaque, size_t wanted) {
    struct run *run = opaque;
    size_t count = 0;
    run->frames.used = run->ids.used = 0;
    for (; count < wanted && run->frames.used + run->ids.used < MOST_QUEUED_BYTES; count++) {
        struct frame *frame = buffer_append(&run->frames, sizeof *frame);
        write_frame(run, frame);
        if (run->context->trial->scenario->edge_cases) {
            make_awkward(run, frame);
        }
        lots_draw(&run->lots, &frame->input, frame->recruits, &run->ids);
    }
    queue_frames(run, count);
    return count;
}

static bool play(void *opaque, size_t frames) {
    struct run *run = opaque;
    while (frames-- > 0) {
        const struct frame *frame = frame_queue_advance(&run->queue);
        begin_phase(run->context, "recruit");
        if (frame->recruits && !run->variant.recruit(run->state, &frame->input)) {
            return false;
        }
        run->work = (struct cd_formation_work){0};
        run->formed = frame->forms;
        if (frame->forms) {
            begin_phase(run->context, "form");
            run->variant.form(run->state, &frame->input, &run->work);
        }
        if (frame->walks) {
            begin_phase(run->context, "walk");
            run->variant.walk(run->state, &frame->input);
        }
        begin_phase(run->context, "end_frame");
        if (frame->recruits && !run->variant.end_frame(run->state, &frame->input)) {
            return false;
        }
    }
    return true;
}

#define FIELD(member, type) RECORD_FIELD(struct cd_soldier, member, FIELD_##type)
static const struct record_field soldier_fields[] = {
    FIELD(squad, U32), FIELD(position.x, FLOAT), FIELD(position.y, FLOAT),
    FIELD(destination.x, FLOAT), FIELD(destination.y, FLOAT)};
#undef FIELD
#define FIELD(member, type) RECORD_FIELD(struct cd_squad, member, FIELD_##type)
static const struct record_field squad_fields[] = {
    FIELD(files, U32),   FIELD(ranks, U32),        FIELD(soldier_count, U32),
    FIELD(waiting, U32), FIELD(position.x, FLOAT), FIELD(position.y, FLOAT)};
static const struct record_field link_fields[] = {{"soldier", FIELD_U32, 0}};

static struct word name_link(const void *run, uint64_t key) {
    (void)run;
    return format_word("%u of squad %u", (unsigned)key, (unsigned)(key >> 32));
}

static const struct record_kind soldier_record = {"soldier", "soldier states",
                                                  RECORD_OF(struct cd_soldier, soldier_fields)};
static const struct record_kind squad_record = {"squad", RECORD_OF(struct cd_squad, squad_fields)};
static const struct record_kind link_record = {"link", RECORD_OF(uint32_t, link_fields),
                                               .name_key = name_link};

static void observe_soldier(void *observer, const struct cd_soldier *soldier) {
    observe(observer, &soldier_record, soldier->id, soldier);
}

static void observe_squad(void *observer, const struct cd_squad *squad) {
    observe(observer, &squad_record, squad->id, squad);
}

static void observe_link(void *observer, uint32_t squad, uint32_t place, uint32_t soldier) {
    observe(observer, &link_record, (uint64_t)squad << 32 | place, &soldier);
}

static void observe_run(void *opaque, struct observer *observer) {
    const struct run *run = opaque;
    run->variant.visit(run->state, &(struct cd_squads_visitor){observe_soldier, observe_squad,
                                                               observe_link, observer});
    if (run->formed) {
        add_gauge(&observer->gauges, "squads_formed", (double)run->work.squads_formed);
    }
    if (run->formed && run->variant.has_chunks) {
        add_gauge(&observer->gauges, "chunks_visited", (double)run->work.chunks_visited);
        add_gauge(&observer->gauges, "chunks_changed", (double)run->work.chunks_changed);
    }
}

static void close_run(void *opaque) {
    struct run *run = opaque;
    run->variant.destroy(run->state);
    lots_free(&run->lots);
    buffer_free(&run->frames);
    buffer_free(&run->ids);
    free(run);
}

const struct workload workload_squads = {
    .name = "squads",
    .summary = "objects against a sparse-set and an archetype ECS, under structural change",
    .question =
        "Does an archetype ECS beat heap objects when units keep joining and leaving groups?",
    .plain = "objects",
    .cure = "archetype",
    .threshold = "turnover",
    .threshold_limit = 0.2,
    .item = "soldier",
    .items = "soldiers",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .scenarios = scenarios,
    .scenario_count = COUNT_OF(scenarios),
    .sweeps = sweeps,
    .sweep_count = COUNT_OF(sweeps),
    .item_bytes = 64,
    .harness_bytes = 32,
    .run_bytes = 16,
    .uses_workers = uses_workers,
    .make_world = make_world,
    .free_world = free_world,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .close = close_run,
};
