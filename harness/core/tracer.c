#include "tracer.h"

#include "address_map.h"
#include "snapshot.h"

enum { STACK_BYTES = 1 << 20 };

enum mode { IGNORING, COUNTING, SIMULATING };

struct tracer {
    struct cd_allocator allocator;
    struct onlooker onlooker;
    struct tap *tap;
    struct player *player;
    struct findings *findings;

    enum mode mode;
    uint64_t counted, most;
    struct model *model;
    size_t line_bytes;
    bool busy; /* with its own allocations, which no variant sees */
    struct address_map map;

    bool in_last_frame;
    struct snapshot snapshot;
    const void *output_in_snapshot;
};

static void simulate(struct tracer *tracer, struct tapped_access *accesses, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct tapped_access access = accesses[i];
        struct block *block = address_map_find(&tracer->map, access.address);
        if (!block && access.bytes != TAP_PREFETCH) { /* which may point anywhere */
            block = address_map_add_stray(&tracer->map, access.address);
            tracer->findings->touched_strays = true;
        }
        if (block) {
            access.address = address_map_translate(&tracer->map, block, access.address);
            accesses[kept++] = access;
        }
    }
    if (tracer->map.end / tracer->line_bytes >= UINT32_MAX / 2) {
        watch_abandon(tracer->player->setup.watch, STATUS_SKIPPED,
                      "too big: the model holds 2^31 lines");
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
            tracer->counted += divide_up(tracer->tap->accesses[i].bytes, CD_CACHE_LINE);
        }
        if (tracer->counted > tracer->most) {
            watch_abandon(tracer->player->setup.watch, STATUS_SKIPPED,
                          "too long to simulate at the preset's sizes; name the size with --n");
        }
    }
    tracer->tap->count = 0;
}

static void miss_out(void *context, const char *what) {
    const struct tracer *tracer = context;
    struct findings *findings = tracer->findings;
    size_t index = 0;
    while (index < findings->unseen_count && !text_equal(findings->unseen[index], what)) {
        index++;
    }
    if (tracer->mode == SIMULATING && index == findings->unseen_count && index < UNSEEN_LIMIT) {
        findings->unseen[findings->unseen_count++] = what;
    }
}

static void declare(void *context, const void *start, size_t bytes) {
    struct tracer *tracer = context;
    if (!tracer->busy) {
        drain(tracer); /* what is waiting may be in the block that this one replaces */
        address_map_declare(&tracer->map, start, bytes);
    }
}

static void *allocate(void *context, size_t bytes, size_t alignment) {
    const struct tracer *tracer = context;
    const struct cd_allocator *real = heap_allocator(tracer->player->heap);
    void *block = real->allocate(real->context, bytes, alignment);
    if (block) {
        tap_record(tracer->tap, block, sizeof(void *), __builtin_return_address(0));
    }
    return block;
}

static void release(void *context, void *block, size_t bytes) {
    const struct tracer *tracer = context;
    const struct cd_allocator *real = heap_allocator(tracer->player->heap);
    tap_record(tracer->tap, block, sizeof(void *), __builtin_return_address(0));
    real->release(real->context, block, bytes);
}

static void add_to_snapshot(void *snapshot, const void *start, size_t bytes) {
    snapshot_add(snapshot, start, bytes);
}

/* Phase by phase, since a line that several of them change is written back several times. */
static void count_writes(struct tracer *tracer) {
    const struct buffer *output = tracer->player->stage.output;
    tracer->busy = true;
    if (tracer->snapshot.ranges.used && tracer->output_in_snapshot == output->data) {
        tracer->findings->last_frame_writes += snapshot_compare(&tracer->snapshot);
    } else {
        snapshot_free(&tracer->snapshot);
        heap_visit(tracer->player->heap, add_to_snapshot, &tracer->snapshot);
        snapshot_add(&tracer->snapshot, output->data, output->capacity);
        tracer->output_in_snapshot = output->data;
    }
    tracer->busy = false;
}

static void enter_phase(void *context, const char *name) {
    struct tracer *tracer = context;
    drain(tracer);
    if (tracer->mode == SIMULATING) {
        if (tracer->in_last_frame) {
            count_writes(tracer);
        }
        model_begin_phase(tracer->model, name);
    }
}

static void touch(void *context, const void *start, size_t bytes) {
    const struct tracer *tracer = context;
    tap_record_range(tracer->tap, start, bytes, tracer->tap);
}

struct tracer *tracer_start(const struct module *module, struct tap *tap, struct player *player,
                            struct findings *findings) {
    struct tracer *tracer = must_allocate(1, sizeof *tracer);
    tracer->allocator = (struct cd_allocator){allocate, release, tracer};
    tracer->onlooker = (struct onlooker){enter_phase, touch, tracer};
    tracer->tap = tap;
    tracer->player = player;
    tracer->findings = findings;
    tap->drain = drain;
    tap->miss_out = miss_out;
    tap->context = tracer;

    const char *stack = __builtin_frame_address(0);
    stack -= (uintptr_t)stack % SMALL_PAGE;
    address_map_declare(&tracer->map, stack - STACK_BYTES, STACK_BYTES + (size_t)2 * SMALL_PAGE);
    address_map_declare(&tracer->map, module->image, module->image_bytes);
    address_map_declare(&tracer->map, &tracer->allocator, sizeof tracer->allocator);
    on_allocation(declare, tracer);
    return tracer;
}

const struct cd_allocator *tracer_allocator(const struct tracer *tracer) {
    return &tracer->allocator;
}

const struct onlooker *tracer_onlooker(const struct tracer *tracer) {
    return &tracer->onlooker;
}

static void play_frame(struct tracer *tracer, enum mode mode) {
    drain(tracer);
    tracer->mode = mode;
    player_play(tracer->player, 1);
    drain(tracer);
    tracer->mode = IGNORING;
}

uint64_t tracer_count_frame(struct tracer *tracer, uint64_t most) {
    tracer->counted = 0;
    tracer->most = most;
    play_frame(tracer, COUNTING);
    return tracer->counted;
}

void tracer_start_model(struct tracer *tracer, const struct geometry *geometry) {
    tracer->busy = true;
    tracer->line_bytes = tracer->snapshot.line_bytes = geometry->levels[0].line_bytes;
    tracer->model = model_create(geometry, &tracer->findings->profile);
    tracer->busy = false;
}

static uint64_t place_of(struct tracer *tracer, const void *start) {
    struct block *block = address_map_find(&tracer->map, (uintptr_t)start);
    return address_map_translate(&tracer->map, block, (uintptr_t)start);
}

static void place(struct tracer *tracer, const void *start, size_t bytes, enum placing placing) {
    tracer->busy = true;
    if (bytes > 0) {
        model_place(tracer->model, place_of(tracer, start), bytes, placing);
    }
    tracer->busy = false;
}

void tracer_place_input(struct tracer *tracer) {
    const struct buffer *input = tracer->player->stage.input;
    place(tracer, input->data, input->capacity, PLACE_NEW);
}

static void preload_span(void *tracer, const void *start, size_t bytes) {
    place(tracer, start, bytes, PLACE_KNOWN);
}

static void flush_span(void *tracer, const void *start, size_t bytes) {
    place(tracer, start, bytes, PLACE_FLUSHED);
}

void tracer_place_heap(struct tracer *tracer, enum placing placing) {
    heap_visit(tracer->player->heap, placing == PLACE_FLUSHED ? flush_span : preload_span, tracer);
}

void tracer_start_counting(struct tracer *tracer) {
    tracer->findings->warm_up_frames = tracer->findings->profile.frames;
    tracer->findings->unseen_count = 0;
    model_start_counting(tracer->model);
}

static void add_to_picture(void *context, const void *start, size_t bytes) {
    struct tracer *tracer = context;
    picture_add_span(&tracer->findings->profile.picture, place_of(tracer, start), bytes);
}

static void start_last_frame(struct tracer *tracer) {
    const struct address_map *map = &tracer->map;
    heap_visit(tracer->player->heap, add_to_picture, tracer);
    for (const struct block *block = map->blocks; block < map->blocks + map->count; block++) {
        if (block->stray) {
            picture_add_span(&tracer->findings->profile.picture, block->place, block->bytes);
        }
    }
    model_start_picture(tracer->model);
    tracer->in_last_frame = true;
}

void tracer_simulate_frame(struct tracer *tracer, bool last) {
    struct findings *findings = tracer->findings;
    uint64_t earlier_visits = findings->profile.visits;
    if (last) {
        start_last_frame(tracer);
    }
    model_begin_frame(tracer->model);
    play_frame(tracer, SIMULATING);
    if (last) {
        count_writes(tracer);
        model_finish(tracer->model);
        findings->last_frame_visits = findings->profile.visits - earlier_visits;
    }
}
