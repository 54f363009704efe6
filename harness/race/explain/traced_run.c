#include "race/explain/traced_run.h"

#include "base/os/threads.h"
#include "cache/address_map.h"
#include "race/catalog/traced_code.h"

/* --- An instance whose accesses go to a tracer, inside a supervised child. It tells the tracer of
 * the harness's memory, the variant's heap and the phases of a frame. A process can have one. */

struct traced_instance {
    struct instance instance;
    struct tracer *tracer;
    struct static_data statics;
    struct cd_allocator allocator;
    struct trace_hooks hooks;
    uintptr_t frame_stack; /* where the stack is when a frame begins */
};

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

/* Within the call: a return address may be the start of the next line. */
#define CALLER ((const char *)__builtin_return_address(0) - 1)

/* A real allocator touches the blocks that it handles, and so do these two. */
static void *allocate(void *context, size_t bytes, size_t alignment) {
    const struct traced_instance *traced = context;
    const struct cd_allocator *real = heap_allocator(traced->instance.heap);
    void *block = real->allocate(real->context, bytes, alignment);
    if (block) {
        tracer_note_read(traced->tracer, block, sizeof(void *), CALLER);
    }
    return block;
}

static void release(void *context, void *block, size_t bytes) {
    const struct traced_instance *traced = context;
    const struct cd_allocator *real = heap_allocator(traced->instance.heap);
    tracer_note_read(traced->tracer, block, sizeof(void *), CALLER);
    real->release(real->context, block, bytes);
}

static void enter_phase(void *context, const char *name) {
    struct traced_instance *traced = context;
    tracer_begin_phase(traced->tracer, name);
}

static void touch_range(void *context, const void *start, size_t bytes) {
    const struct traced_instance *traced = context;
    tracer_note_read(traced->tracer, start, bytes, NULL);
}

/* From here on the tracer learns of all that the harness allocates, so call it before the world is
 * made. It is never freed. */
static struct traced_instance *start_tracing(const struct traced_library *library,
                                             struct trace_summary *summary) {
    assert(!only_instance);
    struct traced_instance *traced = only_instance = must_allocate(1, sizeof *traced);
    traced->statics = library->statics;
    traced->tracer = tracer_create(&library->module, summary, stop_at_limit);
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

/* `setup` has the variant's traced build. */
static void traced_open(struct traced_instance *traced, struct instance_setup setup) {
    setup.allocator = &traced->allocator;
    setup.hooks = &traced->hooks;
    instance_open(&traced->instance, &setup);
    const struct case_copy *copy = traced->instance.copy;
    if (copy) {
        traced->statics = copy->statics;
        tracer_change_module(traced->tracer, &copy->module);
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

/* Plays a prepared frame and only counts its accesses. Past `most`, it skips the entry. */
static uint64_t traced_count_frame(struct traced_instance *traced, uint64_t most) {
    tracer_start_counting_accesses(traced->tracer, most);
    play_frame(traced);
    return tracer_stop_counting_accesses(traced->tracer);
}

static void picture_range(void *tracer, const void *start, size_t bytes) {
    tracer_add_to_picture(tracer, start, bytes);
}

/* Plays a prepared frame through the model. The last one completes the summary. */
static void traced_simulate_frame(struct traced_instance *traced, bool last) {
    if (last) {
        heap_visit(traced->instance.heap, picture_range, traced->tracer);
    }
    tracer_begin_frame(traced->tracer, last);
    play_frame(traced);
    tracer_end_frame(traced->tracer);
}

static void traced_place_input(struct traced_instance *traced) {
    const struct buffer *input = traced->instance.context.input;
    tracer_place(traced->tracer, input->data, input->capacity, PLACE_NEW);
}

static void preload_range(void *tracer, const void *start, size_t bytes) {
    tracer_place(tracer, start, bytes, PLACE_KNOWN);
}

static void flush_range(void *tracer, const void *start, size_t bytes) {
    tracer_place(tracer, start, bytes, PLACE_FLUSHED);
}

/* A larger mapping is address space that is held in reserve, and the model has no room for it. */
static void declare_unless_vast(void *tracer, const void *start, size_t bytes) {
    if (bytes <= UINT32_MAX) {
        tracer_declare(tracer, start, bytes);
    }
}

static void declare_outside_heap(struct traced_instance *traced) {
    const struct case_copy *copy = traced->instance.copy;
    for (enum outside_kind kind = OUTSIDE_MAPPED; copy && kind <= OUTSIDE_THREAD_LOCAL; kind++) {
        malloc_heap_visit_outside(copy->heap, kind, declare_unless_vast, traced->tracer);
    }
}

static void traced_preload_heap(struct traced_instance *traced) {
    heap_visit(traced->instance.heap, preload_range, traced->tracer);
    visit_outside_heap(traced->instance.copy, preload_range, traced->tracer);
}

static void traced_flush_heap(struct traced_instance *traced) {
    heap_visit(traced->instance.heap, flush_range, traced->tracer);
    visit_outside_heap(traced->instance.copy, flush_range, traced->tracer);
    for (size_t i = 0; i < traced->statics.count; i++) {
        flush_range(traced->tracer, traced->statics.sections[i].start,
                    traced->statics.sections[i].bytes);
    }
}

/* --- The worker that plays a traced build. */

/* Counts of accesses decide how many frames are played, and never the clock, so that a second run
 * plays the same ones. */
enum { ACCESSES_WANTED = 500000, MOST_WARM_UP_FRAMES = 4, MOST_FRAMES = 64 };

/* A first frame may set up what the others only keep in order. */
enum { FIRST_FRAME_ALLOWANCE = 2 };

/* Counting is cheap beside simulating, and tells how much work a frame is that is not simulated. */
enum { MOST_ACCESSES_COUNTED = 100000000 };

enum { TRACING_SLOWDOWN = 100 };

static void prepare_frames(struct instance *instance, size_t wanted) {
    instance_announce(instance, PLAYING, TRACING_SLOWDOWN * instance_request(instance)->hang_limit,
                      false);
    instance_prepare(instance, wanted);
}

/* Plays the first frame, and returns how many accesses a later one makes, roughly. */
static uint64_t estimate_accesses(struct traced_instance *traced, uint64_t most_accesses) {
    uint64_t most = most_accesses ? most_accesses : UINT64_MAX / FIRST_FRAME_ALLOWANCE;
    prepare_frames(&traced->instance, 1);
    uint64_t accesses =
        traced_count_frame(traced, size_max(FIRST_FRAME_ALLOWANCE * most, MOST_ACCESSES_COUNTED));
    if (accesses > FIRST_FRAME_ALLOWANCE * most) {
        supervisor_stop((struct reason){REASON_TOO_MANY_ACCESSES});
    }
    if (accesses > (uint64_t)FIRST_FRAME_ALLOWANCE * ACCESSES_WANTED && accesses <= most) {
        return accesses; /* another look would decide nothing */
    }
    prepare_frames(&traced->instance, 1);
    return traced_count_frame(traced, most);
}

/* In the order of a timed sample: input, preload, warm-up, and the frames that count. */
static void play_sample(struct traced_instance *traced, uint64_t accesses) {
    const struct trial *trial = traced->instance.context.trial;
    size_t affordable = size_max(1, ACCESSES_WANTED / size_max(accesses, 1));
    /* A recording is timed over and over, so its rows have been seen before. */
    size_t warm_up =
        trial->recording ? trial_cycle(trial) : size_min(affordable, MOST_WARM_UP_FRAMES);
    size_t total = warm_up + round_up(size_min(affordable, MOST_FRAMES), trial_cycle(trial));
    for (size_t frame = 0; frame < total; frame++) {
        bool needs_input = traced->instance.ready == 0;
        prepare_frames(&traced->instance, total - frame);
        if (needs_input) {
            traced_place_input(traced);
        }
        if (frame == 0) {
            traced_preload_heap(traced);
        }
        if (frame == warm_up) {
            tracer_end_warm_up(traced->tracer);
        }
        if (frame >= warm_up && trial_is_cold(trial)) {
            traced_flush_heap(traced);
        }
        traced_simulate_frame(traced, frame + 1 == total);
    }
}

static void analyze_in_child(const void *opaque_request, void *opaque_reply) {
    const struct analysis_request *request = opaque_request;
    struct analysis_reply *reply = opaque_reply;
    supervisor_attach(&reply->supervision);
    const struct cd_variant *variant = run_load_variant(&request->run, &request->variant, 0);
    struct failure failure;
    if (!traced_code_load_file(request->traced_file.text, variant, &failure)) {
        supervisor_stop(reason_with_text(REASON_COPY_NOT_LOADED, failure.text));
    }

    struct traced_instance *traced = start_tracing(traced_library_of(variant), &reply->summary);
    struct run_context context;
    run_context_open(&context, &request->run);
    struct instance_buffers buffers = {0};
    struct instance_setup setup = {&context, variant, &buffers, .heap_seed = context.trial.seed,
                                   .purpose = HEAP_SIMULATED};
    setup.expected = instance_dry_run(&setup);
    if (context.trial.workload->variants_are_unconfined && has_had_other_threads()) {
        supervisor_stop((struct reason){REASON_CASE_HAS_THREADS});
    }
    setup.variant = traced_build_of(variant);
    setup.traced_library = request->traced_file.text;
    traced_open(traced, setup);
    uint64_t accesses = estimate_accesses(traced, request->most_accesses);
    size_t unsimulated = traced->instance.frame;
    declare_outside_heap(traced);
    tracer_start_model(traced->tracer, &request->geometry);
    play_sample(traced, accesses);
    reply->summary.warm_up_frames += unsimulated;
    if (reply->summary.totals.accesses == 0) {
        supervisor_stop((struct reason){REASON_NOTHING_TRACED});
    }
}

CHILD_JOB(analysis_job, analyze_in_child, struct analysis_request, struct analysis_reply);

void run_traced(const struct analysis_request *requests, struct analysis_reply *replies,
                size_t count, size_t processes) {
    supervisor_run_all(&analysis_job, requests, replies, count, processes);
}
