#include "analyze/traced_run.h"

#include "analyze/traced_instance.h"
#include "platform/other_threads.h"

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
    const struct cd_variant *variant = catalog_variant(request->variant);
    supervisor_attach(&reply->supervision);

    struct traced_instance *traced = start_tracing(traced_library_of(variant), &reply->summary);
    struct run_context context;
    run_context_open(&context, &request->run);
    struct instance_buffers buffers = {0};
    struct instance_setup setup = {&context, variant, &buffers, .heap_seed = context.trial.seed,
                                   .purpose = HEAP_SIMULATED};
    setup.expected = instance_dry_run(&setup);
    if (context.trial.workload->is_users && has_had_other_threads()) {
        supervisor_stop((struct reason){REASON_CASE_HAS_THREADS});
    }
    setup.variant = traced_build_of(variant);
    setup.traced_library = traced_library_of(variant)->file;
    traced_open(traced, setup);
    uint64_t accesses = estimate_accesses(traced, request->most_accesses);
    size_t unsimulated = traced->instance.frame;
    tracer_start_model(traced->tracer, &request->geometry);
    play_sample(traced, accesses);
    reply->summary.warm_up_frames += unsimulated;
    if (reply->summary.profile.accesses == 0) {
        supervisor_stop((struct reason){REASON_NOTHING_TRACED});
    }
}

static void supervise_analysis(const void *request, void *opaque_reply) {
    struct analysis_reply *reply = opaque_reply;
    reply->supervision.reason =
        supervisor_run(CHILD_JOB(analyze_in_child, struct analysis_request, struct analysis_reply),
                       request, reply);
    reply->complete = true;
}

const struct child_job analysis_job = {supervise_analysis, sizeof(struct analysis_request),
                                       sizeof(struct analysis_reply)};
