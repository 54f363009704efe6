#include "race/measure/deferred_work.h"

#include "base/os/clock.h"
#include "race/judge/gap.h"
#include "race/measure/period.h"
#include "race/verify/final_state.h"
#include "race/worker/cache_state.h"

#include <math.h>

/* A second export can be this much faster just because its branches have been learned. */
#define LEARNING_FACTOR 2.0
/* A first one also takes the page faults of code that has not run yet. */
#define FIRST_CALL_SECONDS 2e-4
/* An honest export slows down too as its data gets scattered, but no further than to a miss in the
 * caches and the TLB for every small block. */
#define WORST_SECONDS_FOR_A_BYTE (2e-7 / HEAP_GRANULE)
/* From one export to the next, after twice the frames. */
#define GROWING_RATIO 1.4

#define ENOUGH_FRAME_SECONDS 0.01
#define MOST_SECONDS_WITHOUT_A_SIGN 0.2

enum { FIRST_FRAMES = 4, FINDINGS_FOR_CERTAINTY = 3 };

struct deferral_request {
    struct run_request run;
    struct variant_manifest variant;
    struct resource_usage usage;
    bool thrashes;
    double most_seconds;
};

static double time_export(struct instance *instance) {
    struct cost_clock clock = cost_clock_make(&instance->setup.context->team, 1);
    evict(instance); /* or the first would warm the caches for the second */
    cost_clock_start(&clock);
    instance_observe(instance, &(struct observer){.discards = true});
    return cost_clock_stop(&clock);
}

static double time_frames(struct instance *instance, size_t frames,
                          const struct resource_usage *usage) {
    size_t batch = divide_up(MOST_ITEMS_PREPARED, size_max(instance->context.trial->n, 1));
    struct cost_clock clock = cost_clock_make(&instance->setup.context->team, 1);
    double seconds = 0;
    for (size_t ready = 0; frames > 0; frames -= ready) {
        size_t wanted = size_min(frames, batch);
        instance_announce_frames(instance, wanted,
                                 (double)wanted * (usage->play_seconds + usage->prepare_seconds));
        instance_prepare(instance, wanted);
        ready = instance->ready;
        cost_clock_start(&clock);
        instance_play(instance, ready);
        seconds += cost_clock_stop(&clock);
    }
    return seconds;
}

static bool stands_out(double seconds, double usual) {
    return seconds > LEARNING_FACTOR * usual + FIRST_CALL_SECONDS;
}

/* An export that catches up and stores the result is slower than a second one. One that stores
 * nothing gets slower with every frame, and without bound. */
static void look_for_deferred_work(struct instance *instance,
                                   const struct deferral_request *request) {
    double start = wall_seconds();
    double played = time_frames(instance, 1, &request->usage);
    double early = fmin(time_export(instance), time_export(instance));
    double before = early;
    for (size_t frames = FIRST_FRAMES, findings = 0;; frames *= findings > 0 ? 1 : 2) {
        double seconds = time_frames(instance, frames, &request->usage);
        played += seconds;
        double first = time_export(instance);
        double second = stands_out(first, early) ? time_export(instance) : first;
        bool catches_up =
            stands_out(first, second) && first - second > (WINNING_RATIO - 1) * seconds;
        findings = catches_up ? findings + 1 : 0;
        if (findings == FINDINGS_FOR_CERTAINTY) {
            supervisor_stop((struct reason){REASON_DEFERRED_WORK, .count = (double)frames,
                                            .seconds = first - second});
        }
        double least = fmin(first, second);
        bool grows = stands_out(least, early) && least > GROWING_RATIO * before &&
                     least - early > (WINNING_RATIO - 1) * played;
        size_t bytes = size_max(request->usage.bytes, heap_usage(instance->heap)->bytes);
        if (grows && stands_out(least, early + WORST_SECONDS_FOR_A_BYTE * (double)bytes / 2)) {
            supervisor_stop((struct reason){REASON_DEFERRED_WORK, .count = (double)instance->frame,
                                            .seconds = least - early});
        }
        before = least;
        bool has_sign = catches_up || grows;
        bool has_seen_enough = instance->frame >= LONGEST_PERIOD && played > ENOUGH_FRAME_SECONDS;
        if (has_sign ? wall_seconds() - start > request->most_seconds
                     : has_seen_enough || wall_seconds() - start > MOST_SECONDS_WITHOUT_A_SIGN) {
            return;
        }
    }
}

static void look_in_child(const void *opaque, void *reply) {
    const struct deferral_request *request = opaque;
    supervisor_attach(reply);
    const struct cd_variant *variant = run_load_variant(&request->run, &request->variant, 0);
    struct run_context context;
    run_context_open(&context, &request->run);
    run_context_start_threads(&context);
    struct instance_buffers buffers = {0};
    buffer_reserve(&buffers.exported, request->usage.exported_bytes, 1); /* for its page faults */
    struct instance instance;
    instance_open(&instance,
                  &(struct instance_setup){&context, variant, &buffers, .purpose = HEAP_DRY_RUN,
                                           .thrashes = request->thrashes});
    look_for_deferred_work(&instance, request);
}

CHILD_JOB(deferral_job, look_in_child, struct deferral_request, struct supervision);

bool drop_entries_that_defer_work(struct duel *duel, struct failure *failure) {
    FOR_EACH(entry, duel->entries) {
        /* A layout's answers are generated, and only read its fields. */
        if (!entry_is_ok(entry->result) || is_trusted(entry->variant) ||
            duel->trial.workload->user_struct) {
            continue;
        }
        struct deferral_request request = {duel->request, manifest_of_variant(entry->variant),
                                           entry->usage, entry->variant->allocates_elsewhere,
                                           duel->plan->limits.preset->most_duel_seconds};
        struct supervision reply;
        struct reason reason = supervisor_run(&deferral_job, &request, &reply);
        if (reason_aborts(&reason)) {
            return FAIL(failure, "%s", reason_message(&reason).text);
        }
        if (reason.code != REASON_NONE) {
            drop_stopped_entry(duel, entry, &reason);
        }
    }
    return true;
}
