#include "patterns/history/frame.h"

#include "base/storage.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_PER_TICK = 2 };

static const struct cd_bands usual_bands = {
    {{30, 0}, {80, 60}, {160, 150}, {320, CD_KEYFRAMES_ONLY}}, 4};

struct frame_counts largest_frame(const struct frame_stream *stream) {
    size_t n = stream->actors;
    if (stream->scenario == EDGE_CASES) {
        return (struct frame_counts){n, n * (stream->depth + 3), n, n, n, n, n, 0};
    }
    if (stream->scenario == CONTENDED) {
        return (struct frame_counts){
            .batches = n, .records = n * MOST_PER_TICK, .reads = divide_up(n, 2)};
    }
    return (struct frame_counts){n,
                                 n * MOST_PER_TICK,
                                 divide_up(n, 16),
                                 divide_up(n, 16),
                                 divide_up(n, 2),
                                 divide_up(n, 4),
                                 divide_up(n, 2),
                                 0};
}

size_t frame_bytes(struct frame_counts counts) {
    return sizeof(struct frame) + (counts.batches + counts.lasts) * sizeof(struct cd_span) +
           counts.records * sizeof(struct cd_record) +
           (counts.keyframes + counts.positions) * sizeof(struct cd_moment) +
           counts.attacks * sizeof(struct cd_attack) + counts.watchers * sizeof(struct cd_watcher) +
           counts.reads * sizeof(uint32_t);
}

/* Sets all but the contents of its arrays. */
static void lay_out_frame(struct frame *frame, struct frame_counts counts) {
    *frame = (struct frame){
        .counts = counts, .bands = usual_bands, .batches = (struct cd_span *)(frame + 1)};
    frame->lasts = frame->batches + counts.batches;
    frame->records = (struct cd_record *)(frame->lasts + counts.lasts);
    frame->keyframes = (struct cd_moment *)(frame->records + counts.records);
    frame->positions = frame->keyframes + counts.keyframes;
    frame->attacks = (struct cd_attack *)(frame->positions + counts.positions);
    frame->watchers = (struct cd_watcher *)(frame->attacks + counts.attacks);
    frame->reads = (uint32_t *)(frame->watchers + counts.watchers);
}

static uint32_t any_actor(struct frame_stream *stream) {
    return (uint32_t)random_below(&stream->random, stream->actors);
}

/* Every actor sends a packet, in an order that shifts. One in eight is lost, and then empty. */
static void write_uploads(struct frame_stream *stream, struct frame *frame) {
    struct cd_record *record = frame->records;
    size_t at = random_below(&stream->random, stream->actors);
    for (size_t i = 0; i < stream->actors; i++, at = at + 1 < stream->actors ? at + 1 : 0) {
        uint64_t bits = random_bits(&stream->random);
        struct cd_span batch = {stream->arrival_order[at],
                                bits & 7 ? 1 + (uint32_t)(bits >> 3 & 1) : 0};
        for (size_t k = 0; k < batch.count; k++) {
            *record++ = record_of(batch.actor, stream->now_ms + k * (TICK_MS / MOST_PER_TICK) +
                                                   (bits >> (8 + 4 * k) & 15));
        }
        frame->batches[i] = batch;
    }
    stream->now_ms += TICK_MS;
}

/* In edge cases every other actor stands still, so that a distance can be exactly a range. */
static struct cd_record place_actor(const struct frame_stream *stream, uint32_t actor,
                                    uint64_t time_ms) {
    struct cd_record record = record_of(actor, time_ms);
    if (stream->scenario == EDGE_CASES && actor % 2 == 0) {
        memset(record.position, 0, sizeof record.position);
    }
    return record;
}

/* In edge cases, a whole number of steps. */
static float pick_distance(struct frame_stream *stream, double low, double high, float step) {
    float distance = random_between(&stream->random, low, high);
    return stream->scenario == EDGE_CASES ? step * (float)(int)(distance / step) : distance;
}

/* Leaps to just before the times at which an integer of some width wraps or turns negative. After
 * the last, all records come late; so the smallest trials, which play longest, do without. */
static void leap_in_time(struct frame_stream *stream) {
    static const struct {
        size_t frame;
        uint64_t time_ms;
    } leaps[] = {{8, INT32_MAX}, {12, UINT32_MAX}, {36, INT64_MAX}, {43, UINT64_MAX}};
    for (size_t i = 0; stream->actors > 8 && i < COUNT_OF(leaps); i++) {
        uint64_t time_ms = leaps[i].time_ms - 300;
        if (stream->frames == leaps[i].frame && stream->now_ms < time_ms) {
            stream->now_ms = time_ms;
        }
    }
}

/* Times on a coarse grid, so that they are often equal or out of order, with a long gap now and
 * then. */
static void write_awkward_uploads(struct frame_stream *stream, struct frame *frame) {
    struct random *random = &stream->random;
    struct cd_record *record = frame->records;
    leap_in_time(stream);
    frame->counts.batches = random_below(random, stream->actors + 1);
    for (size_t i = 0; i < frame->counts.batches; i++) {
        struct cd_span batch = {any_actor(stream), 0};
        batch.count =
            (uint32_t)random_below(random, random_chance(random, 0.1) ? stream->depth + 4 : 4);
        uint64_t time_ms = stream->now_ms;
        for (size_t k = 0; k < batch.count; k++, record++) {
            *record = place_actor(stream, batch.actor,
                                  random_chance(random, 0.05) ? stream->now_ms : time_ms);
            record->flags |= random_chance(random, 0.2) ? (uint32_t)random_below(random, 4) : 0;
            record->position[1] = batch.actor % 2 ? random_between(random, -1, 1) : 0;
            time_ms += random_chance(random, 0.05) ? 0 : 10;
        }
        frame->batches[i] = batch;
    }
    stream->now_ms += random_chance(random, 0.06) ? (uint64_t)10 << random_below(random, 34)
                                                  : 10 * random_below(random, 30);
    frame->bands.count = random_below(random, CD_MOST_BANDS + 1);
    for (size_t i = 0; i < frame->bands.count; i++) {
        size_t interval = random_below(random, 5);
        frame->bands.bands[i] = (struct cd_band){
            (float)(i + 1) * 40, interval == 4 ? CD_KEYFRAMES_ONLY : 20 * (uint32_t)interval};
    }
}

/* What some client saw a little while ago. */
static struct cd_moment pick_moment(struct frame_stream *stream) {
    struct random *random = &stream->random;
    struct cd_moment moment = {.actor = any_actor(stream)};
    if (stream->scenario != EDGE_CASES) {
        moment.time_ms =
            stream->now_ms - LEAST_LAG_MS - random_below(random, MOST_LAG_MS - LEAST_LAG_MS);
    } else if (random_chance(random, 0.05)) {
        moment.time_ms = random_chance(random, 0.5) ? 0 : UINT64_MAX;
    } else {
        uint64_t back = 5 * random_below(random, random_chance(random, 0.5) ? 150 : 1500);
        moment.time_ms = stream->now_ms + 300 - size_min(back, stream->now_ms + 300);
    }
    return moment;
}

static void write_queries(struct frame_stream *stream, struct frame *frame) {
    struct random *random = &stream->random;
    for (size_t i = 0; i < frame->counts.lasts; i++) {
        frame->lasts[i].actor = any_actor(stream);
        frame->lasts[i].count = (uint32_t)random_below(
            random, stream->scenario == EDGE_CASES ? stream->depth + 3 : LONGEST_ASKED + 1);
    }
    for (size_t i = 0; i < frame->counts.keyframes; i++) {
        frame->keyframes[i] = pick_moment(stream);
    }
    for (size_t i = 0; i < frame->counts.positions; i++) {
        frame->positions[i] = pick_moment(stream);
    }
    for (size_t i = 0; i < frame->counts.attacks; i++) {
        struct cd_moment view = pick_moment(stream);
        const struct cd_record aim = place_actor(stream, view.actor, view.time_ms);
        float error = pick_distance(stream, -2, 2, 0.5f);
        frame->attacks[i] = (struct cd_attack){
            view, {aim.position[0] + error, aim.position[1], aim.position[2]}, 1};
    }
    for (size_t i = 0; i < frame->counts.watchers; i++) {
        struct cd_moment from = pick_moment(stream);
        const struct cd_record near = place_actor(stream, from.actor, from.time_ms);
        float distance = pick_distance(stream, 0, 350, 20);
        frame->watchers[i] = (struct cd_watcher){
            from, {near.position[0] + distance, near.position[1], near.position[2]}};
    }
    for (size_t i = 0; i < frame->counts.reads; i++) {
        frame->reads[i] = any_actor(stream);
    }
}

void write_frame(struct frame_stream *stream, struct frame *frame) {
    lay_out_frame(frame, largest_frame(stream));
    (stream->scenario == EDGE_CASES ? write_awkward_uploads : write_uploads)(stream, frame);
    write_queries(stream, frame);
    stream->frames++;
}

/* Longer pauses are cut to this, so that times stay exact however often the recording loops. */
#define LONGEST_TRACE_MS 1e12

struct casting *cast_actors(const struct recording *recording) {
    struct lifetime_row *lifetimes = find_lifetimes(recording);
    struct casting *cast = must_allocate(recording->row_count, sizeof *cast);
    uint32_t *idle = must_allocate(recording->most_units, sizeof *idle);
    size_t idle_count = 0;
    uint32_t actors = 0;
    for (uint32_t f = 0; f < recording->frame_count; f++) {
        size_t first = recording->frames[f].first_row;
        size_t end = first + recording->frames[f].row_count;
        for (size_t row = first; row < end; row++) {
            if (lifetimes[row].arrives) {
                cast[row] = (struct casting){idle_count ? idle[--idle_count] : actors++, f};
            }
            cast[lifetimes[row].next] = cast[row];
        }
        for (size_t row = first; row < end; row++) {
            if (lifetimes[row].frames_left == 1) {
                idle[idle_count++] = cast[row].actor;
            }
        }
    }
    free(idle);
    free(lifetimes);
    return cast;
}

struct frame_counts recorded_counts(size_t units) {
    return (struct frame_counts){.batches = units,
                                 .records = units,
                                 .lasts = divide_up(units, 16),
                                 .keyframes = divide_up(units, 16),
                                 .positions = units,
                                 .attacks = divide_up(units, 4),
                                 .watchers = divide_up(units, 2)};
}

static uint64_t since_first(const struct recorded_stream *stream, size_t frame) {
    const struct recording_frame *frames = stream->recording->frames;
    double ms =
        (double)((uint64_t)frames[frame].number - (uint64_t)frames[0].number) * stream->frame_ms;
    return (uint64_t)fmin(round(ms), LONGEST_TRACE_MS + (double)frame);
}

static uint64_t time_of(const struct recorded_stream *stream, size_t frame) {
    size_t count = stream->recording->frame_count;
    uint64_t lap_ms = since_first(stream, count - 1) + (uint64_t)ceil(stream->frame_ms);
    return (stream->head.played - 1) / count * lap_ms + since_first(stream, frame);
}

/* What a client saw a little while ago, but not before the unit came. */
static struct cd_moment moment_for(struct recorded_stream *stream, size_t row, uint64_t now_ms) {
    uint64_t lag = LEAST_LAG_MS + random_below(&stream->random, MOST_LAG_MS - LEAST_LAG_MS);
    return (struct cd_moment){
        now_ms - size_min(lag, now_ms - time_of(stream, stream->cast[row].arrival)),
        stream->cast[row].actor};
}

static size_t any_row(struct recorded_stream *stream) {
    const struct recording_frame *frame = &stream->recording->frames[stream->head.frame];
    return frame->first_row + random_below(&stream->random, frame->row_count);
}

static void write_recorded_queries(struct recorded_stream *stream, struct frame *frame,
                                   uint64_t now_ms) {
    const struct recording_row *rows = stream->recording->rows;
    for (size_t i = 0; i < frame->counts.lasts; i++) {
        frame->lasts[i].actor = stream->cast[any_row(stream)].actor;
        frame->lasts[i].count = (uint32_t)random_below(&stream->random, LONGEST_ASKED + 1);
        frame->keyframes[i] = moment_for(stream, any_row(stream), now_ms);
    }
    for (size_t i = 0; i < frame->counts.attacks; i++) {
        size_t target = any_row(stream);
        const struct recording_row *aim = &rows[target];
        frame->attacks[i] =
            (struct cd_attack){moment_for(stream, target, now_ms), {aim->x, aim->y, aim->z}, 1};
    }
    for (size_t i = 0; i < frame->counts.watchers; i++) {
        const struct recording_row *observer = &rows[any_row(stream)];
        frame->watchers[i] = (struct cd_watcher){moment_for(stream, any_row(stream), now_ms),
                                                 {observer->x, observer->y, observer->z}};
    }
}

void write_recorded_frame(struct recorded_stream *stream, struct frame *frame) {
    const struct recording_frame *recorded = playhead_advance(&stream->head, stream->recording);
    uint64_t now_ms = time_of(stream, stream->head.frame);
    lay_out_frame(frame, recorded_counts(recorded->row_count));
    for (size_t i = 0; i < recorded->row_count; i++) {
        size_t row = recorded->first_row + i;
        const struct recording_row *at = &stream->recording->rows[row];
        bool arrives = stream->cast[row].arrival == stream->head.frame;
        frame->batches[i] = (struct cd_span){stream->cast[row].actor, 1};
        frame->records[i] =
            (struct cd_record){now_ms, at->unit, {at->x, at->y, at->z}, arrives ? CD_TELEPORT : 0};
        frame->positions[i] = moment_for(stream, row, now_ms);
    }
    write_recorded_queries(stream, frame, now_ms);
}

void print_rewinds(const struct recording *recording, size_t index, const struct frame *frame,
                   const struct cd_fix *fixes, FILE *stream) {
    const struct recording_frame *recorded = &recording->frames[index];
    for (size_t i = 0; i < recorded->row_count; i++) {
        const float *at = fixes[i].position;
        fprintf(stream, "%" PRId64, recorded->number);
        recording_print_id(recording, recording->rows[recorded->first_row + i].unit, stream);
        fprintf(stream, ",%" PRIu64, frame->positions[i].time_ms);
        if (fixes[i].kind == CD_NO_RECORDS || fixes[i].kind == CD_TOO_OLD) {
            fputs(",,,\n", stream);
        } else {
            fprintf(stream, ",%.9g,%.9g,%.9g\n", at[0], at[1], at[2]);
        }
    }
}
