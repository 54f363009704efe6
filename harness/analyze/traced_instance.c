#include "analyze/traced_instance.h"

#include "cachesim/address_map.h"

/* The kernel starts each process's stack at another offset in its page, and so in other cache sets.
 * Frames therefore begin at a fixed offset, in a page that is well below the harness's own calls.
 * Another offset would do as well, but would move the figures of small working sets a little. */
enum { STACK_BYTES = 1 << 20, HARNESS_STACK_BYTES = 1 << 16, FRAME_STACK_OFFSET = 3440 };

static struct traced_instance *only_instance;

static void stop_at_limit(enum tracer_limit limit) {
    static const enum reason_code codes[] = {[TRACER_TOO_MANY_ACCESSES] = REASON_TOO_MANY_ACCESSES,
                                             [TRACER_TOO_MANY_LINES] = REASON_TOO_MANY_LINES,
                                             [TRACER_TOO_MANY_BLOCKS] = REASON_TOO_MANY_BLOCKS};
    supervisor_stop((struct reason){codes[limit], .count = BLOCK_LIMIT});
}

static void stop_for_memory(void) {
    supervisor_stop((struct reason){tracer_is_busy(only_instance->tracer)
                                        ? REASON_MODEL_OUT_OF_MEMORY
                                        : REASON_INPUT_OUT_OF_MEMORY});
}

static void declare_allocation(void *tracer, const void *start, size_t bytes) {
    if (!tracer_is_busy(tracer)) {
        tracer_declare(tracer, start, bytes);
    }
}

/* A real allocator touches the blocks that it handles, and so do these two. */
static void *allocate(void *context, size_t bytes, size_t alignment) {
    const struct traced_instance *traced = context;
    const struct cd_allocator *real = heap_allocator(traced->instance.heap);
    void *block = real->allocate(real->context, bytes, alignment);
    if (block) {
        tap_record(traced->tap, TAP_LOAD, block, sizeof(void *), __builtin_return_address(0));
    }
    return block;
}

static void release(void *context, void *block, size_t bytes) {
    const struct traced_instance *traced = context;
    const struct cd_allocator *real = heap_allocator(traced->instance.heap);
    tap_record(traced->tap, TAP_LOAD, block, sizeof(void *), __builtin_return_address(0));
    real->release(real->context, block, bytes);
}

static void watch_range(void *tracer, const void *start, size_t bytes) {
    tracer_watch(tracer, start, bytes);
}

/* Phase by phase, since a line that several of them change is written back several times. */
static void count_writes(struct traced_instance *traced) {
    const struct buffer *output = traced->instance.context.output;
    if (!tracer_counts_writes(traced->tracer)) {
        return;
    }
    if (traced->is_watching && traced->watched_output == output->data) {
        tracer_count_writes(traced->tracer);
        return;
    }
    tracer_unwatch_all(traced->tracer);
    heap_visit(traced->instance.heap, watch_range, traced->tracer);
    tracer_watch(traced->tracer, output->data, output->capacity);
    traced->is_watching = true;
    traced->watched_output = output->data;
}

static void enter_phase(void *context, const char *name) {
    struct traced_instance *traced = context;
    count_writes(traced);
    tracer_begin_phase(traced->tracer, name);
}

static void touch_range(void *context, const void *start, size_t bytes) {
    const struct traced_instance *traced = context;
    tap_record_range(traced->tap, TAP_LOAD, start, bytes, traced->tap);
}

struct traced_instance *start_tracing(const struct traced_library *library,
                                      struct trace_summary *summary) {
    assert(!only_instance);
    struct traced_instance *traced = only_instance = must_allocate(1, sizeof *traced);
    traced->tap = library->tap;
    traced->statics = library->statics;
    traced->tracer = tracer_create(library->tap, summary, stop_at_limit);
    traced->allocator = (struct cd_allocator){allocate, release, traced};
    traced->hooks = (struct trace_hooks){enter_phase, touch_range, traced};

    const char *page = __builtin_frame_address(0);
    page -= HARNESS_STACK_BYTES + (uintptr_t)page % SMALL_PAGE;
    traced->frame_stack = (uintptr_t)page + FRAME_STACK_OFFSET;
    tracer_declare(traced->tracer, page - STACK_BYTES, STACK_BYTES + (size_t)2 * SMALL_PAGE);
    tracer_declare(traced->tracer, library->module.image, library->module.image_bytes);
    tracer_declare(traced->tracer, &traced->allocator, sizeof traced->allocator);
    on_allocation(declare_allocation, traced->tracer);
    on_out_of_memory(stop_for_memory);
    return traced;
}

void traced_open(struct traced_instance *traced, struct instance_setup setup) {
    setup.allocator = &traced->allocator;
    setup.hooks = &traced->hooks;
    instance_open(&traced->instance, &setup);
    const struct case_copy *copy = traced->instance.copy;
    if (copy) {
        traced->tap = module_symbol(&copy->module, TAP_SYMBOL);
        traced->statics = copy->statics;
        tracer_change_tap(traced->tracer, traced->tap);
        tracer_declare(traced->tracer, copy->module.image, copy->module.image_bytes);
    }
}

__attribute__((noinline)) static void play_frame(struct traced_instance *traced) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    assert(here > traced->frame_stack);
    volatile char padding[here - traced->frame_stack];
    padding[0] = 0;
    instance_play(&traced->instance, 1);
    (void)padding[0];
}

uint64_t traced_count_frame(struct traced_instance *traced, uint64_t most) {
    tracer_start_counting_accesses(traced->tracer, most);
    play_frame(traced);
    return tracer_stop_counting_accesses(traced->tracer);
}

static void picture_range(void *tracer, const void *start, size_t bytes) {
    tracer_add_to_picture(tracer, start, bytes);
}

void traced_simulate_frame(struct traced_instance *traced, bool last) {
    if (last) {
        heap_visit(traced->instance.heap, picture_range, traced->tracer);
    }
    tracer_begin_frame(traced->tracer, last);
    play_frame(traced);
    count_writes(traced);
    tracer_end_frame(traced->tracer);
}

void traced_place_input(struct traced_instance *traced) {
    const struct buffer *input = traced->instance.context.input;
    tracer_place(traced->tracer, input->data, input->capacity, PLACE_NEW);
}

static void preload_range(void *tracer, const void *start, size_t bytes) {
    tracer_place(tracer, start, bytes, PLACE_KNOWN);
}

static void flush_range(void *tracer, const void *start, size_t bytes) {
    tracer_place(tracer, start, bytes, PLACE_FLUSHED);
}

void traced_preload_heap(struct traced_instance *traced) {
    heap_visit(traced->instance.heap, preload_range, traced->tracer);
}

void traced_flush_heap(struct traced_instance *traced) {
    heap_visit(traced->instance.heap, flush_range, traced->tracer);
    for (size_t i = 0; i < traced->statics.count; i++) {
        flush_range(traced->tracer, traced->statics.sections[i].start,
                    traced->statics.sections[i].bytes);
    }
}
