#include "cache/tracer.h"

#include "base/storage.h"
#include "cache/address_map.h"
#include "cache/local_trace.h"

#include <assert.h>

enum mode { IGNORING, COUNTING, SIMULATING };

struct tracer {
    const struct module *module;
    struct trace_summary *summary;
    void (*give_up)(enum tracer_limit limit);

    enum mode mode;
    uint64_t most;
    struct frame_study *study;
    size_t line_bytes;
    bool busy;
    struct address_map map;
    struct trace_site harness_site;
    bool in_last_frame;
};

/* 0 unless the address is in a block that has been touched. A pointer may lead anywhere. */
static uint64_t place_if_known(struct tracer *tracer, uint64_t address) {
    struct block *block = address ? address_map_find(&tracer->map, address) : NULL;
    return block && block->place ? address_map_translate(&tracer->map, block, address) : 0;
}

static void simulate(struct tracer *tracer, struct touch *touch) {
    struct block *block = address_map_find(&tracer->map, touch->address);
    if (!block && touch->used) {
        block = address_map_add_stray(&tracer->map, touch->address);
        if (!block) {
            tracer->give_up(TRACER_TOO_MANY_BLOCKS);
        }
        tracer->summary->touched_strays = true;
    }
    if (!block) {
        return;
    }
    uint64_t place = address_map_translate(&tracer->map, block, touch->address);
    if (tracer->map.end >= tracer->line_bytes * (UINT32_MAX / 2)) {
        tracer->give_up(TRACER_TOO_MANY_LINES);
    }
    touch->base += place - touch->address;
    touch->address = place;
    touch->loaded = place_if_known(tracer, touch->loaded);
    study_touch(tracer->study, touch, (uintptr_t)tracer->module->image);
}

static void take_touch(void *context, struct touch *touch) {
    struct tracer *tracer = context;
    if (tracer->mode == SIMULATING) {
        simulate(tracer, touch);
    } else if (tracer->mode == COUNTING) {
        tracer->summary->counted_accesses += touch->access_count;
        if (tracer->summary->counted_accesses > tracer->most) {
            tracer->give_up(TRACER_TOO_MANY_ACCESSES);
        }
    }
}

static void switch_to(struct tracer *tracer, enum mode mode) {
    local_trace_follow(mode == IGNORING ? NULL : tracer->module);
    tracer->mode = mode;
}

struct tracer *tracer_create(const struct module *module, struct trace_summary *summary,
                             void (*give_up)(enum tracer_limit limit)) {
    struct tracer *tracer = must_allocate(1, sizeof *tracer);
    tracer->module = module;
    tracer->summary = summary;
    tracer->give_up = give_up;
    local_trace_open(take_touch, tracer);
    return tracer;
}

void tracer_change_module(struct tracer *tracer, const struct module *module) {
    assert(tracer->mode == IGNORING);
    tracer->module = module;
}

void tracer_declare(struct tracer *tracer, const void *start, size_t bytes) {
    assert(!tracer_is_busy(tracer));
    local_trace_drain(); /* what is waiting may be in the block that this one replaces */
    if (!address_map_declare(&tracer->map, start, bytes)) {
        tracer->give_up(TRACER_TOO_MANY_BLOCKS);
    }
}

void tracer_note_read(struct tracer *tracer, const void *start, size_t bytes, const void *code) {
    local_trace_drain();
    tracer->busy = true;
    visit_range(&tracer->harness_site, (struct traced_access){(uintptr_t)code}, (uintptr_t)start,
                bytes, take_touch, tracer);
    tracer->busy = false;
}

bool tracer_is_busy(const struct tracer *tracer) {
    return tracer->busy || local_trace_is_busy();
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
    assert(!tracer->study && geometry->level_count > 0);
    tracer->busy = true;
    tracer->line_bytes = geometry->levels[0].line_bytes;
    tracer->study = study_create(geometry, &tracer->summary->totals);
    tracer->busy = false;
}

static uint64_t place_of(struct tracer *tracer, const void *start) {
    struct block *block = address_map_find(&tracer->map, (uintptr_t)start);
    assert(block);
    return address_map_translate(&tracer->map, block, (uintptr_t)start);
}

void tracer_place(struct tracer *tracer, const void *start, size_t bytes, enum placing placing) {
    assert(tracer->study && tracer->mode == IGNORING);
    tracer->busy = true;
    for (size_t done = 0, piece = 0; done < bytes; done += piece) {
        const char *at = (const char *)start + done;
        const struct block *block = address_map_find(&tracer->map, (uintptr_t)at);
        piece = size_min(bytes - done,
                         block ? block->start + block->bytes - (uintptr_t)at : SMALL_PAGE);
        if (block) {
            study_place(tracer->study, place_of(tracer, at), piece, placing);
        }
    }
    tracer->busy = false;
}

void tracer_end_warm_up(struct tracer *tracer) {
    tracer->summary->warm_up_frames = tracer->summary->totals.frames;
    local_trace_take_counts();
    study_start_counting(tracer->study);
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
    study_start_picture(tracer->study);
    tracer->in_last_frame = true;
}

void tracer_begin_frame(struct tracer *tracer, bool last) {
    assert(tracer->study && tracer->mode == IGNORING && !tracer->in_last_frame);
    if (last) {
        start_last_frame(tracer);
    }
    study_begin_frame(tracer->study);
    switch_to(tracer, SIMULATING);
}

void tracer_end_frame(struct tracer *tracer) {
    assert(tracer->mode == SIMULATING);
    switch_to(tracer, IGNORING);
    if (tracer->in_last_frame) {
        study_finish(tracer->study);
        tracer->summary->counts = local_trace_take_counts();
    }
}

void tracer_begin_phase(struct tracer *tracer, const char *name) {
    local_trace_drain();
    if (tracer->mode == SIMULATING) {
        study_begin_phase(tracer->study, name);
    }
}
