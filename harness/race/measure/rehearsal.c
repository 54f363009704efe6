#include "race/measure/rehearsal.h"

#include "base/os/clock.h"
#include "race/judge/gap.h"
#include "race/measure/period.h"
#include "race/measure/sampler.h"
#include "race/verify/final_state.h"
#include "race/worker/cache_state.h"

#include <math.h>

enum { FIRST_FRAMES = 4 };

/* Frames in a row. Each stage has twice as many as the one before, or as many to confirm a finding.
 */
struct stage {
    size_t frames;
    double play_seconds, prepare_seconds; /* of them all */
    size_t bytes;                         /* held at its end */
};

static struct stage play_stage(struct instance *instance, size_t frames, double frame_seconds) {
    size_t batch = divide_up(MOST_ITEMS_PREPARED, size_max(instance->context.trial->n, 1));
    struct cost_clock clock = cost_clock_make(&instance->setup.context->team, 1);
    struct stage stage = {frames};
    for (size_t ready = 0; frames > 0; frames -= ready) {
        /* A batch may be far slower than the last, and must not be taken for a hang. */
        size_t wanted = size_min(size_min(frames, batch), 1 + (size_t)(0.01 / frame_seconds));
        instance_announce_frames(instance, wanted, (double)wanted * frame_seconds);
        double start = cpu_seconds();
        instance_prepare(instance, wanted);
        stage.prepare_seconds += cpu_seconds() - start;
        ready = instance->ready;
        cost_clock_start(&clock);
        instance_play(instance, ready);
        let_threads_finish(instance, (double)ready * frame_seconds);
        stage.play_seconds += cost_clock_stop(&clock);
    }
    stage.bytes = heap_usage(instance->heap)->bytes + static_data_bytes(&instance->statics) +
                  bytes_outside_heap(instance->copy);
    return stage;
}

static double frame_seconds_in(struct stage stage) {
    return fmax(stage.play_seconds, 1e-9) / (double)stage.frames;
}

/* --- Work that is put off. An export that catches up and stores the result is slower than a second
 * one. One that stores nothing gets slower with every frame, and without bound. */

/* A second export can be this much faster just because its branches have been learned. */
#define LEARNING_FACTOR 2.0
/* A first one also takes the page faults of code that has not run yet. */
#define FIRST_CALL_SECONDS 2e-4
/* An honest export slows down too as its data gets scattered, but no further than to a miss in the
 * caches and the TLB for every small block. */
#define WORST_SECONDS_FOR_A_BYTE (2e-7 / HEAP_GRANULE)
/* From one export to the next, after twice the frames. */
#define GROWING_RATIO 1.4

enum { FINDINGS_FOR_CERTAINTY = 3 };

struct export_watch {
    double early, latest; /* seconds */
    double play_seconds;  /* of all frames so far */
    size_t findings;      /* in a row, of an export that catches up */
    bool grows;
};

static double time_export(struct instance *instance) {
    struct cost_clock clock = cost_clock_make(&instance->setup.context->team, 1);
    evict(instance); /* or the first would warm the caches for the second */
    cost_clock_start(&clock);
    instance_observe(instance, &(struct observer){.discards = true});
    return cost_clock_stop(&clock);
}

static bool stands_out(double seconds, double usual) {
    return seconds > LEARNING_FACTOR * usual + FIRST_CALL_SECONDS;
}

/* After each stage. It stops the worker once it is certain. */
static void watch_exports(struct export_watch *watch, struct instance *instance,
                          struct stage stage) {
    watch->play_seconds += stage.play_seconds;
    double first = time_export(instance);
    double second = stands_out(first, watch->early) ? time_export(instance) : first;
    bool catches_up =
        stands_out(first, second) && first - second > (WINNING_RATIO - 1) * stage.play_seconds;
    watch->findings = catches_up ? watch->findings + 1 : 0;
    if (watch->findings == FINDINGS_FOR_CERTAINTY) {
        supervisor_stop((struct reason){REASON_DEFERRED_WORK, .count = (double)stage.frames,
                                        .seconds = first - second});
    }
    double least = fmin(first, second);
    watch->grows = stands_out(least, watch->early) && least > GROWING_RATIO * watch->latest &&
                   least - watch->early > (WINNING_RATIO - 1) * watch->play_seconds;
    watch->latest = least;
    if (watch->grows &&
        stands_out(least - WORST_SECONDS_FOR_A_BYTE * (double)stage.bytes, watch->early)) {
        supervisor_stop((struct reason){REASON_DEFERRED_WORK, .count = (double)instance->frame,
                                        .seconds = least - watch->early});
    }
}

/* --- A state that starts empty and fills up, as that of a particle emitter does. */

/* From one stage to the next. A time must rise twice in a row, since once may be noise. */
#define RISING_TIME_RATIO 1.25
#define RISING_BYTES_RATIO 1.02

struct growth_watch {
    size_t slower_stages; /* in a row */
    bool rises;
    size_t until_bytes_level,
        until_time_levels; /* frames, to the end of the last stage that rose */
};

static bool keeps_slowing(const struct growth_watch *watch) {
    return watch->slower_stages >= 2;
}

static void watch_growth(struct growth_watch *watch, const struct instance *instance,
                         struct stage before, struct stage stage) {
    bool is_slower = frame_seconds_in(stage) > RISING_TIME_RATIO * frame_seconds_in(before);
    watch->slower_stages = is_slower ? watch->slower_stages + 1 : 0;
    bool holds_more = (double)stage.bytes > RISING_BYTES_RATIO * (double)before.bytes;
    watch->rises = instance->copy && (holds_more || keeps_slowing(watch));
    watch->until_bytes_level = holds_more ? instance->frame : watch->until_bytes_level;
    watch->until_time_levels = keeps_slowing(watch) ? instance->frame : watch->until_time_levels;
}

/* A time is a stage's mean, so it still rises in the stage after the one that filled the state. */
static size_t run_in_frames(const struct growth_watch *watch) {
    bool only_lags = watch->until_time_levels <= 2 * watch->until_bytes_level + FIRST_FRAMES;
    return watch->rises ? 0 : only_lags ? watch->until_bytes_level : watch->until_time_levels;
}

/* --- The worker, and what the duel makes of its replies. */

#define ENOUGH_FRAME_SECONDS 0.01
#define MOST_SECONDS_WITHOUT_A_SIGN 0.2
/* A leak never ends, and each process would have to play it through. */
enum { MOST_RUN_IN_FRAMES = 1 << 16, MOST_BYTES_GAINED = 1 << 30 };

struct rehearsal_request {
    struct run_request run;
    struct variant_manifest variant;
    struct resource_usage usage;
    bool thrashes;
    double most_seconds;
};

struct rehearsal_reply {
    struct supervision supervision;
    size_t run_in_frames;        /* 0 if it is steady from the start, or never */
    struct resource_usage usage; /* after those */
};

static void describe_steady_state(struct resource_usage *usage, const struct instance *instance,
                                  struct stage first, struct stage last) {
    size_t gained = last.bytes - size_min(last.bytes, first.bytes);
    size_t peak = size_max(usage->heap.peak_bytes, heap_usage(instance->heap)->peak_bytes);
    size_t footprint = usage->heap.footprint + gained;
    usage->bytes = size_max(usage->bytes, usage->first_frame_bytes + gained);
    usage->bytes_gained = 0;
    usage->heap = *heap_usage(instance->heap);
    usage->heap.peak_bytes = size_max(peak, usage->bytes);
    usage->heap.footprint = size_max(usage->heap.footprint, footprint);
    usage->first_play_seconds = usage->longest_play_seconds = usage->play_seconds =
        frame_seconds_in(last);
    usage->prepare_seconds = last.prepare_seconds / (double)last.frames;
}

static void rehearse(struct instance *instance, const struct rehearsal_request *request,
                     struct rehearsal_reply *reply) {
    double start = wall_seconds();
    struct stage stage = play_stage(instance, 1, fmax(request->usage.play_seconds, 1e-9));
    struct stage first = stage;
    double early = fmin(time_export(instance), time_export(instance));
    struct export_watch exports = {early, early};
    struct growth_watch growth = {0};
    for (size_t frames = FIRST_FRAMES;; frames *= exports.findings > 0 ? 1 : 2) {
        struct stage before = stage;
        stage = play_stage(instance, frames, frame_seconds_in(before));
        watch_exports(&exports, instance, stage);
        watch_growth(&growth, instance, before, stage);
        bool may_rise_on = growth.rises && instance->frame < MOST_RUN_IN_FRAMES &&
                           stage.bytes < first.bytes + MOST_BYTES_GAINED;
        bool has_sign = exports.findings > 0 || exports.grows || may_rise_on;
        bool has_seen_enough =
            instance->frame >= LONGEST_PERIOD && exports.play_seconds > ENOUGH_FRAME_SECONDS;
        double spent = wall_seconds() - start;
        if (has_sign ? 2 * spent > request->most_seconds
                     : has_seen_enough || spent > MOST_SECONDS_WITHOUT_A_SIGN) {
            break;
        }
    }
    if (growth.rises && keeps_slowing(&growth)) {
        supervisor_stop((struct reason){REASON_NEVER_STEADY, .count = (double)instance->frame,
                                        .seconds = frame_seconds_in(stage)});
    }
    reply->run_in_frames = instance->copy ? run_in_frames(&growth) : 0;
    reply->usage = request->usage;
    describe_steady_state(&reply->usage, instance, first, stage);
}

static void rehearse_in_child(const void *opaque_request, void *opaque_reply) {
    const struct rehearsal_request *request = opaque_request;
    struct rehearsal_reply *reply = opaque_reply;
    supervisor_attach(&reply->supervision);
    struct run_context context;
    const struct cd_variant *variant =
        run_context_open_for(&context, &request->run, &request->variant);
    struct instance_buffers buffers = {0};
    buffer_reserve(&buffers.exported, request->usage.exported_bytes, 1); /* for its page faults */
    struct instance instance;
    instance_open(&instance,
                  &(struct instance_setup){&context, variant, &buffers, .purpose = HEAP_DRY_RUN,
                                           .thrashes = request->thrashes});
    rehearse(&instance, request, reply);
}

CHILD_JOB(rehearsal_job, rehearse_in_child, struct rehearsal_request, struct rehearsal_reply);

/* All cases get the longest run-in, so that they are timed on the same work. */
static void adopt_steady_state(struct duel *duel, struct entry *entry,
                               const struct rehearsal_reply *reply) {
    duel->run_in_frames = size_max(duel->run_in_frames, reply->run_in_frames);
    entry->usage = reply->usage;
    for (size_t i = 0; i < COUNT_OF(duel->cross_checks); i++) {
        if (duel->cross_checks[i].variant == entry->variant) {
            duel->cross_checks[i].frame_seconds =
                entry->usage.play_seconds + entry->usage.prepare_seconds;
        }
    }
}

bool rehearse_entries(struct duel *duel, struct failure *failure) {
    FOR_EACH(entry, duel->entries) {
        /* A layout's answers are generated, and its items are all there from the start. */
        if (!entry_is_ok(entry->result) || is_trusted(entry->variant) ||
            duel->trial.workload->user_struct) {
            continue;
        }
        struct rehearsal_request request = {duel->request, manifest_of_variant(entry->variant),
                                            entry->usage, entry->variant->allocates_elsewhere,
                                            duel->plan->limits.preset->most_duel_seconds};
        struct rehearsal_reply reply;
        struct reason reason = supervisor_run(&rehearsal_job, &request, &reply);
        if (reason_aborts(&reason)) {
            return FAIL(failure, "%s", reason_message(&reason).text);
        }
        if (reason.code != REASON_NONE) {
            drop_stopped_entry(duel, entry, &reason);
        } else if (reply.run_in_frames > 0) {
            adopt_steady_state(duel, entry, &reply);
        }
    }
    return true;
}
