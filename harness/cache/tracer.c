#include "cache/tracer.h"

#include "base/digest.h"
#include "base/storage.h"
#include "cache/address_map.h"

#include <assert.h>

/* --- Counts the lines that a stretch of work changes, by their content before and after. The
 * tracing hooks cannot tell, since a compiler may report a load and leave out the store that
 * follows it. */

/* Set `line_bytes`, and leave the rest zero. */
struct snapshot {
    size_t line_bytes;
    struct buffer ranges, digests;
};

typedef uint64_t __attribute__((may_alias)) any_word;

struct range {
    const any_word *words;
    size_t lines;
};

/* It reads between a heap's blocks too, which ASan would object to. */
__attribute__((no_sanitize("address"))) static uint32_t digest_of_line(const any_word *words,
                                                                       size_t count) {
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++) {
        digest = (digest ^ digest >> 29 ^ words[i]) * GOLDEN_STEP;
    }
    return (uint32_t)(digest >> 32);
}

static size_t refresh(const struct snapshot *snapshot, struct range range, uint32_t *digests) {
    size_t words = snapshot->line_bytes / sizeof(any_word);
    size_t changed = 0;
    for (size_t i = 0; i < range.lines; i++) {
        uint32_t digest = digest_of_line(range.words + i * words, words);
        changed += digest != digests[i];
        digests[i] = digest;
    }
    return changed;
}

static void snapshot_add(struct snapshot *snapshot, const void *start, size_t bytes) {
    struct range range = {start, bytes / snapshot->line_bytes};
    *(struct range *)buffer_append(&snapshot->ranges, sizeof range) = range;
    size_t size = range.lines * sizeof(uint32_t);
    refresh(snapshot, range, memset(buffer_append(&snapshot->digests, size), 0, size));
}

/* How many lines differ from when they were added or last compared. They must all still exist. */
static size_t snapshot_compare(struct snapshot *snapshot) {
    const struct range *ranges = snapshot->ranges.data;
    uint32_t *digests = snapshot->digests.data;
    size_t changed = 0;
    for (size_t i = 0; i < snapshot->ranges.used / sizeof *ranges; i++) {
        changed += refresh(snapshot, ranges[i], digests);
        digests += ranges[i].lines;
    }
    return changed;
}

static void snapshot_free(struct snapshot *snapshot) {
    buffer_free(&snapshot->ranges);
    buffer_free(&snapshot->digests);
}

/* --- Feeds the accesses of traced code to the model. */

/* A range counts as an access for each line, whichever caches are simulated. */
enum { COUNTED_LINE_BYTES = 64 };

enum mode { IGNORING, COUNTING, SIMULATING };

struct tracer {
    struct tap *tap;
    struct trace_summary *summary;
    void (*give_up)(enum tracer_limit limit);

    enum mode mode;
    uint64_t most;
    struct model *model;
    size_t line_bytes;
    bool busy;
    struct address_map map;

    bool in_last_frame;
    uint64_t earlier_visits;
    struct snapshot snapshot;
};

static void simulate(struct tracer *tracer, struct tapped_access *accesses, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct tapped_access access = accesses[i];
        struct block *block = address_map_find(&tracer->map, access.address);
        if (!block && touches_memory(access)) { /* the others may point anywhere */
            block = address_map_add_stray(&tracer->map, access.address);
            if (!block) {
                tracer->give_up(TRACER_TOO_MANY_BLOCKS);
            }
            tracer->summary->touched_strays = true;
        }
        /* A block takes its place when it is first touched, and not when it is pointed to. */
        if (block && (block->place || access.bytes != TAP_POINTER)) {
            access.address = address_map_translate(&tracer->map, block, access.address);
            accesses[kept++] = access;
        }
    }
    if (tracer->map.end / tracer->line_bytes >= UINT32_MAX / 2) {
        tracer->give_up(TRACER_TOO_MANY_LINES);
    }
    model_feed(tracer->model, accesses, kept);
}

static void drain(void *context) {
    struct tracer *tracer = context;
    if (tracer->mode == SIMULATING) {
        tracer->busy = true;
        simulate(tracer, tracer->tap->accesses, tracer->tap->count);
        tracer->busy = false;
    } else if (tracer->mode == COUNTING) {
        for (size_t i = 0; i < tracer->tap->count; i++) {
            struct tapped_access access = tracer->tap->accesses[i];
            tracer->summary->counted_accesses +=
                touches_memory(access) ? divide_up(access.bytes, COUNTED_LINE_BYTES) : 0;
        }
        if (tracer->summary->counted_accesses > tracer->most) {
            tracer->give_up(TRACER_TOO_MANY_ACCESSES);
        }
    }
    tracer->tap->count = 0;
}

static void switch_to(struct tracer *tracer, enum mode mode) {
    drain(tracer);
    tracer->mode = mode;
}

static void note_unseen(void *context, const char *what) {
    const struct tracer *tracer = context;
    struct trace_summary *summary = tracer->summary;
    size_t index = 0;
    while (index < summary->unseen_count && !text_equal(summary->unseen[index], what)) {
        index++;
    }
    if (tracer->mode == SIMULATING && index == summary->unseen_count && index < UNSEEN_LIMIT) {
        snprintf(summary->unseen[summary->unseen_count++], sizeof *summary->unseen, "%s", what);
    }
}

struct tracer *tracer_create(struct tap *tap, struct trace_summary *summary,
                             void (*give_up)(enum tracer_limit limit)) {
    struct tracer *tracer = must_allocate(1, sizeof *tracer);
    tracer->summary = summary;
    tracer->give_up = give_up;
    tracer_change_tap(tracer, tap);
    return tracer;
}

void tracer_change_tap(struct tracer *tracer, struct tap *tap) {
    assert(tracer->mode == IGNORING);
    tracer->tap = tap;
    tap->drain = drain;
    tap->note_unseen = note_unseen;
    tap->context = tracer;
}

void tracer_declare(struct tracer *tracer, const void *start, size_t bytes) {
    assert(!tracer->busy);
    drain(tracer); /* what is waiting may be in the block that this one replaces */
    if (!address_map_declare(&tracer->map, start, bytes)) {
        tracer->give_up(TRACER_TOO_MANY_BLOCKS);
    }
}

bool tracer_is_busy(const struct tracer *tracer) {
    return tracer->busy;
}

void tracer_start_counting_accesses(struct tracer *tracer, uint64_t most) {
    switch_to(tracer, COUNTING);
    tracer->summary->counted_accesses = 0;
    tracer->most = most;
}

uint64_t tracer_stop_counting_accesses(struct tracer *tracer) {
    assert(tracer->mode == COUNTING);
    switch_to(tracer, IGNORING);
    return tracer->summary->counted_accesses;
}

void tracer_start_model(struct tracer *tracer, const struct geometry *geometry) {
    assert(!tracer->model && geometry->level_count > 0);
    tracer->busy = true;
    tracer->line_bytes = tracer->snapshot.line_bytes = geometry->levels[0].line_bytes;
    tracer->model = model_create(geometry, &tracer->summary->totals);
    tracer->busy = false;
}

static uint64_t place_of(struct tracer *tracer, const void *start) {
    struct block *block = address_map_find(&tracer->map, (uintptr_t)start);
    assert(block);
    return address_map_translate(&tracer->map, block, (uintptr_t)start);
}

void tracer_place(struct tracer *tracer, const void *start, size_t bytes, enum placing placing) {
    assert(tracer->model && tracer->mode == IGNORING);
    tracer->busy = true;
    for (size_t done = 0, piece = 0; done < bytes; done += piece) {
        const char *at = (const char *)start + done;
        const struct block *block = address_map_find(&tracer->map, (uintptr_t)at);
        piece = size_min(bytes - done,
                         block ? block->start + block->bytes - (uintptr_t)at : SMALL_PAGE);
        if (block) {
            model_place(tracer->model, place_of(tracer, at), piece, placing);
        }
    }
    tracer->busy = false;
}

void tracer_end_warm_up(struct tracer *tracer) {
    tracer->summary->warm_up_frames = tracer->summary->totals.frames;
    tracer->summary->unseen_count = 0;
    model_start_counting(tracer->model);
}

void tracer_add_to_picture(struct tracer *tracer, const void *start, size_t bytes) {
    picture_add_span(&tracer->summary->totals.picture, place_of(tracer, start), bytes);
}

static void start_last_frame(struct tracer *tracer) {
    const struct address_map *map = &tracer->map;
    for (const struct block *block = map->blocks; block < map->blocks + map->count; block++) {
        if (block->stray) {
            picture_add_span(&tracer->summary->totals.picture, block->place, block->bytes);
        }
    }
    model_start_picture(tracer->model);
    tracer->in_last_frame = true;
    tracer->earlier_visits = tracer->summary->totals.visits;
}

void tracer_begin_frame(struct tracer *tracer, bool last) {
    assert(tracer->model && tracer->mode == IGNORING && !tracer->in_last_frame);
    if (last) {
        start_last_frame(tracer);
    }
    model_begin_frame(tracer->model);
    switch_to(tracer, SIMULATING);
}

void tracer_end_frame(struct tracer *tracer) {
    assert(tracer->mode == SIMULATING);
    switch_to(tracer, IGNORING);
    if (tracer->in_last_frame) {
        model_finish(tracer->model);
        tracer->summary->last_frame_visits =
            tracer->summary->totals.visits - tracer->earlier_visits;
    }
}

void tracer_begin_phase(struct tracer *tracer, const char *name) {
    drain(tracer);
    if (tracer->mode == SIMULATING) {
        model_begin_phase(tracer->model, name);
    }
}

bool tracer_counts_writes(const struct tracer *tracer) {
    return tracer->in_last_frame && tracer->mode == SIMULATING;
}

void tracer_watch(struct tracer *tracer, const void *start, size_t bytes) {
    tracer->busy = true;
    snapshot_add(&tracer->snapshot, start, bytes);
    tracer->busy = false;
}

void tracer_unwatch_all(struct tracer *tracer) {
    snapshot_free(&tracer->snapshot);
}

void tracer_count_writes(struct tracer *tracer) {
    tracer->summary->last_frame_writes += snapshot_compare(&tracer->snapshot);
}
