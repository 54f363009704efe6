/* The workload of `history`. */
#include "history/history.h"
#include "base/failure.h"
#include "base/storage.h"
#include "patterns/frame_queue.h"
#include "patterns/history/frame.h"
#include "patterns/workload.h"

#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>

/* --- A reader of the `contended` scenario of `history`. */

enum { BATCH = 64, RECORDS_ASKED = 4, LAG_MS = 70 };

static bool check_records(uint32_t actor, const struct cd_record *records, size_t count,
                          struct failure *fault) {
    if (count == 0 || count > RECORDS_ASKED) {
        return FAIL(fault, "torn read: actor %" PRIu32 " was seen with %zu records", actor, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_whole(actor, &records[i]) ||
            (i > 0 && records[i].time_ms <= records[i - 1].time_ms)) {
            return FAIL(fault,
                        "torn read: actor %" PRIu32 "'s record at %" PRIu64
                        " ms is mixed with another, or out of order",
                        actor, records[i].time_ms);
        }
    }
    return true;
}

static bool read_batch(const struct cd_history_operations *variant, void *state,
                       const uint32_t *actors, size_t count, struct failure *fault) {
    struct cd_span spans[BATCH] = {{0}};
    struct cd_moment moments[BATCH];
    struct cd_record records[BATCH * RECORDS_ASKED];
    uint32_t counts[BATCH];
    for (size_t i = 0; i < count; i++) {
        spans[i] = (struct cd_span){actors[i], RECORDS_ASKED};
    }
    variant->last_records(state, spans, count, records, counts);
    const struct cd_record *own = records;
    for (size_t i = 0; i < count; own += counts[i++]) {
        if (!check_records(actors[i], own, counts[i], fault)) {
            return false;
        }
        moments[i] = (struct cd_moment){own[counts[i] - 1].time_ms - LAG_MS, actors[i]};
    }

    struct cd_fix fixes[BATCH];
    variant->positions_at(state, moments, count, fixes);
    variant->newest_keyframes(state, moments, count, records);
    for (size_t i = 0; i < count; i++) {
        if (!is_on_a_path(fixes[i].position)) {
            return FAIL(fault,
                        "torn read: actor %" PRIu32 "'s position is mixed from several records",
                        actors[i]);
        }
        if (records[i].flags && !check_records(actors[i], &records[i], 1, fault)) {
            return false;
        }
    }
    return true;
}

/* Asks for the last records, the keyframe and a recent position of each actor, while a writer may
 * be at work. What it gets depends on timing, so it checks every answer for tearing and keeps none.
 */
static bool read_and_check(const struct cd_history_operations *variant, void *state,
                           const uint32_t *actors, size_t count, struct failure *fault) {
    for (size_t first = 0; first < count; first += BATCH) {
        if (!read_batch(variant, state, actors + first, size_min(BATCH, count - first), fault)) {
            return false;
        }
    }
    return true;
}

/* --- The workload: its parameters, input and frames. */

enum { DEPTH, KEYFRAME_MS, EXTRAPOLATE_MS, THREADS, FRAME_MS };
enum { MOST_DEPTH = 1024 };

static const struct parameter parameters[] = {
    [DEPTH] = {"depth", "the records kept for each actor", PARAMETER_INTEGER, .default_value = 24,
               .least = 1, .most = MOST_DEPTH, .corners = {1, 261},
               .adds_item_bytes = sizeof(struct cd_record)},
    [KEYFRAME_MS] = {"keyframe_ms", "the least time from one keyframe to the next",
                     PARAMETER_INTEGER, .default_value = 500, .most = 1e9, .corners = {0, 5000}},
    [EXTRAPOLATE_MS] = {"extrapolate_ms",
                        "how far past its newest record an actor is taken to move on",
                        PARAMETER_INTEGER, .default_value = 100, .most = 1e9, .corners = {0, 1e6}},
    [THREADS] = THREADS_PARAMETER,
    [FRAME_MS] = {"frame_ms", "the time from one frame number of a trace to the next",
                  PARAMETER_REAL, .default_value = TICK_MS, .least = 1, .most = 1e6,
                  .needs_recording = true},
};

static const struct scenario scenarios[] = {
    [TICK] =
        {"tick",
         "every actor uploads; then n/2 rewinds, n/4 hits, n/2 observer updates and a few lookups",
         .headline = true},
    [CONTENDED] =
        {"contended",
         "one thread records while each of the others reads n/2 actors and checks for tearing",
         .changed_parameter = "threads", .changed_default = 2, .threaded = true,
         .checks_thread_safety = true},
    [EDGE_CASES] =
        {"edge_cases",
         "times from 0 to 2^64 - 1, equal and late ones, long gaps, empty and oversized batches",
         .edge_cases = true},
};

static const struct preset_sweep sweeps[] = {
    {"tick", "depth", .quick = "8", .full = "64"},
};

struct answers {
    struct cd_record *last_records, *keyframes, *updates;
    struct cd_fix *fixes;
    uint32_t *last_counts, *update_counts;
    uint8_t *rulings;
};

struct run {
    const struct workload_context *context;
    struct cd_history_operations variant;
    void *state;
    struct frame_stream stream;
    struct recorded_stream recorded;
    struct frame_queue queue;
    struct answers answers;
    struct frame_counts answered;
};

/* The order in which the actors' packets arrive, or the cast of a recording. */
static void *make_world(const struct trial *trial) {
    if (trial->recording) {
        return cast_actors(trial->recording);
    }
    struct random random = random_stream(trial->seed, "arrivals");
    uint32_t *order = must_allocate(trial->n, sizeof *order);
    random_permutation(&random, order, trial->n);
    return order;
}

/* A record each for `depth` ticks, actor after actor, so that every history starts full. */
static bool fill_histories(struct run *run) {
    struct frame_stream *stream = &run->stream;
    struct cd_record *records = export_space(run->context, stream->depth, sizeof *records);
    for (uint32_t actor = 0; actor < stream->actors; actor++) {
        for (size_t tick = 0; tick < stream->depth; tick++) {
            records[tick] = record_of(actor, stream->now_ms + tick * TICK_MS + actor % 16);
        }
        if (!run->variant.record(run->state, &(struct cd_span){actor, (uint32_t)stream->depth}, 1,
                                 records)) {
            return false;
        }
    }
    stream->now_ms += stream->depth * TICK_MS;
    return true;
}

static void close_run(void *opaque) {
    struct run *run = opaque;
    if (run->state) {
        run->variant.destroy(run->state);
    }
    free(run);
}

static void *open_run(const struct workload_context *context) {
    const struct trial *trial = context->trial;
    const uint64_t epoch_ms = UINT64_C(1700000000000);
    struct run *run = must_allocate(1, sizeof *run);
    run->context = context;
    run->stream = (struct frame_stream){
        trial->recording ? TICK : (enum history_scenario)(trial->scenario - scenarios),
        trial->n,
        (size_t)trial->values[DEPTH],
        context->world,
        random_stream(trial->seed, "frames"),
        trial->scenario->edge_cases ? 0 : epoch_ms};
    run->recorded = (struct recorded_stream){trial->recording, context->world,
                                             trial->values[FRAME_MS], run->stream.random};
    run->variant = *(const struct cd_history_operations *)context->variant->operations;
    run->state = run->variant.create(
        context->allocator, &(struct cd_history_setup){trial->n, (uint32_t)trial->values[DEPTH],
                                                       (uint32_t)trial->values[KEYFRAME_MS],
                                                       (uint32_t)trial->values[EXTRAPOLATE_MS]});
    if (!run->state ||
        (!trial->scenario->edge_cases && !trial->recording && !fill_histories(run))) {
        close_run(run);
        return NULL;
    }
    return run;
}

static void reserve_answers(struct run *run, struct frame_counts most) {
    size_t depth = run->stream.depth;
    size_t records = (most.lasts + most.watchers) * depth + most.keyframes;
    struct answers *answers = &run->answers;
    answers->last_records =
        buffer_reserve(run->context->output, 1,
                       records * sizeof(struct cd_record) + most.positions * sizeof(struct cd_fix) +
                           (most.lasts + most.watchers) * sizeof(uint32_t) + most.attacks);
    answers->keyframes = answers->last_records + most.lasts * depth;
    answers->updates = answers->keyframes + most.keyframes;
    answers->fixes = (struct cd_fix *)(answers->last_records + records);
    answers->last_counts = (uint32_t *)(answers->fixes + most.positions);
    answers->update_counts = answers->last_counts + most.lasts;
    answers->rulings = (uint8_t *)(answers->update_counts + most.watchers);
}

static size_t prepare(void *opaque, size_t wanted) {
    struct run *run = opaque;
    struct frame_counts most =
        run->recorded.recording ? recorded_counts(run->stream.actors) : largest_frame(&run->stream);
    reserve_answers(run, most);
    size_t count = frame_queue_load(&run->queue, run->context->input, wanted, frame_bytes(most));
    for (size_t i = 0; i < count; i++) {
        if (run->recorded.recording) {
            write_recorded_frame(&run->recorded, frame_queue_at(&run->queue, i));
        } else {
            write_frame(&run->stream, frame_queue_at(&run->queue, i));
        }
    }
    return count;
}

static bool play_alone(struct run *run, const struct frame *frame) {
    const struct cd_history_operations *variant = &run->variant;
    const struct answers *answers = &run->answers;
    const struct frame_counts counts = run->answered = frame->counts;
    begin_phase(run->context, "record");
    if (!variant->record(run->state, frame->batches, counts.batches, frame->records)) {
        return false;
    }
    begin_phase(run->context, "last_records");
    variant->last_records(run->state, frame->lasts, counts.lasts, answers->last_records,
                          answers->last_counts);
    begin_phase(run->context, "newest_keyframes");
    variant->newest_keyframes(run->state, frame->keyframes, counts.keyframes, answers->keyframes);
    begin_phase(run->context, "positions_at");
    variant->positions_at(run->state, frame->positions, counts.positions, answers->fixes);
    begin_phase(run->context, "validate_hits");
    variant->validate_hits(run->state, frame->attacks, counts.attacks, answers->rulings);
    begin_phase(run->context, "updates_for");
    variant->updates_for(run->state, &frame->bands, frame->watchers, counts.watchers,
                         answers->updates, answers->update_counts);
    return true;
}

/* Thread 0 writes and the others read, with nothing to keep them in step. */
static bool play_contended(struct run *run, size_t frames) {
    size_t threads = (size_t)run->context->trial->values[THREADS];
    begin_phase(run->context, "record");
    int failures = 0;
#pragma omp parallel num_threads((int)threads) reduction(+ : failures)
    {
        size_t thread = (size_t)omp_get_thread_num();
        struct failure fault;
        for (size_t i = 0; failures == 0 && i < frames; i++) {
            const struct frame *frame = frame_queue_at(&run->queue, run->queue.next + i);
            size_t skipped = frame->counts.reads * thread / threads;
            if (thread == 0) {
                failures += !run->variant.record(run->state, frame->batches, frame->counts.batches,
                                                 frame->records);
            } else if (!read_and_check(&run->variant, run->state, frame->reads + skipped,
                                       frame->counts.reads - skipped, &fault) ||
                       !read_and_check(&run->variant, run->state, frame->reads, skipped, &fault)) {
                failures++;
#pragma omp critical
                *run->context->fault = fault;
            }
        }
    }
    run->queue.next += frames;
    return failures == 0;
}

static bool play(void *opaque, size_t frames) {
    struct run *run = opaque;
    if (run->stream.scenario == CONTENDED) {
        return play_contended(run, frames);
    }
    while (frames-- > 0) {
        if (!play_alone(run, frame_queue_advance(&run->queue))) {
            return false;
        }
    }
    return true;
}

#define FIELD(member, type) RECORD_FIELD(struct cd_record, member, FIELD_##type)
static const struct record_field record_fields[] = {
    FIELD(time_ms, U64),       FIELD(user_data, U64),     FIELD(position[0], FLOAT),
    FIELD(position[1], FLOAT), FIELD(position[2], FLOAT), FIELD(flags, U32)};
#undef FIELD
#define FIELD(member, type) RECORD_FIELD(struct cd_fix, member, FIELD_##type)
static const struct record_field fix_fields[] = {FIELD(kind, U32), FIELD(position[0], FLOAT),
                                                 FIELD(position[1], FLOAT),
                                                 FIELD(position[2], FLOAT)};
static const struct record_field ruling_fields[] = {{"ruling", FIELD_U32, 0}};

static struct word name_nth(const void *run, uint64_t key) {
    (void)run;
    return format_word("%u, record %u,", (unsigned)(key >> 32), (unsigned)key);
}

static const struct record_kind held_record = {"actor", RECORD_OF(struct cd_record, record_fields),
                                               .name_key = name_nth};
static const struct record_kind last_record = {
    "last_records query", RECORD_OF(struct cd_record, record_fields), .name_key = name_nth};
static const struct record_kind update_record = {
    "updates_for query", RECORD_OF(struct cd_record, record_fields), .name_key = name_nth};
static const struct record_kind keyframe_record = {"newest_keyframes query",
                                                   RECORD_OF(struct cd_record, record_fields)};
static const struct record_kind fix_record = {"positions_at query", "rewinds",
                                              RECORD_OF(struct cd_fix, fix_fields)};
static const struct record_kind ruling_record = {"validate_hits query",
                                                 RECORD_OF(uint32_t, ruling_fields)};

static void observe_lists(struct observer *observer, const struct record_kind *kind, uint64_t first,
                          const struct cd_record *records, const uint32_t *counts, size_t count,
                          size_t depth) {
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < size_min(counts[i], depth); k++) {
            observe(observer, kind, (first + i) << 32 | k, records++);
        }
    }
}

static void observe_run(void *opaque, struct observer *observer) {
    const struct run *run = opaque;
    const struct answers *answers = &run->answers;
    size_t depth = run->stream.depth;
    observe_lists(observer, &last_record, 0, answers->last_records, answers->last_counts,
                  run->answered.lasts, depth);
    observe_lists(observer, &update_record, 0, answers->updates, answers->update_counts,
                  run->answered.watchers, depth);
    for (size_t i = 0; i < run->answered.keyframes; i++) {
        observe(observer, &keyframe_record, i, &answers->keyframes[i]);
    }
    for (size_t i = 0; i < run->answered.positions; i++) {
        observe(observer, &fix_record, i, &answers->fixes[i]);
    }
    for (size_t i = 0; i < run->answered.attacks; i++) {
        observe(observer, &ruling_record, i, &(uint32_t){answers->rulings[i]});
    }
    for (uint32_t actor = 0; actor < run->stream.actors; actor++) {
        uint32_t count = 0;
        struct cd_record *records = export_space(run->context, depth + 1, sizeof *records);
        run->variant.last_records(run->state, &(struct cd_span){actor, (uint32_t)depth + 1}, 1,
                                  records, &count);
        observe_lists(observer, &held_record, actor, records, &count, 1, depth + 1);
    }
}

/* Frames are prepared one at a time for this, so the stream is still at the one that was played. */
static void replay(void *opaque, FILE *stream) {
    const struct run *run = opaque;
    print_rewinds(run->recorded.recording, run->recorded.head.frame, frame_queue_at(&run->queue, 0),
                  run->answers.fixes, stream);
}

const struct workload workload_history = {
    .name = "history",
    .summary = "lists against rings of movement records, for lag compensation",
    .question =
        "How should a server keep the recent path of each actor, so that it can rewind time?",
    .plain = "list",
    .cure = "ring",
    .threshold = "n",
    .threshold_limit = 2,
    .item = "actor",
    .items = "actors",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .scenarios = scenarios,
    .scenario_count = COUNT_OF(scenarios),
    .sweeps = sweeps,
    .sweep_count = COUNT_OF(sweeps),
    .item_bytes = 832,
    .harness_bytes = 720,
    .replay_header = "frame,id,time_ms,x,y,z",
    .make_world = make_world,
    .free_world = free,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .replay = replay,
    .close = close_run,
};
