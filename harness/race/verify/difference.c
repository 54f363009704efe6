#include "race/verify/difference.h"

#include "race/verify/comparison.h"
#include "race/verify/transcript.h"

#include <math.h>

/* A state carries its rounding errors on, so in the end they pass any tolerance. A bug makes the
 * error jump; they add no more than this factor in a frame. */
#define GRADUAL_GROWTH 4.0
/* Up to this, an error may still be the rounding of a long sum. */
#define PLAUSIBLE_ROUNDING 1e-3

struct difference_request {
    struct run_request run;
    struct variant_manifest variants[SIDES];
    struct frame_range range;
    struct word trusted; /* its name */
};

struct difference_reply {
    struct supervision supervision;
    struct difference difference;
};

struct side {
    struct instance_buffers buffers;
    struct instance instance;
};

static void open_side(struct side *side, const struct run_context *context,
                      const struct cd_variant *variant) {
    instance_open(&side->instance, &(struct instance_setup){context, variant, &side->buffers,
                                                            .heap_seed = context->trial.seed,
                                                            .purpose = HEAP_SIMULATED});
}

static void observe_after(struct side *side, size_t frame, struct observer *observer) {
    while (side->instance.frame <= frame) {
        instance_announce_frame(&side->instance);
        instance_advance(&side->instance, 1, 0);
    }
    observer->digest = observer->records.used = observer->values.used = 0;
    observer->gauges.count = 0;
    observer->keeps_records = true;
    instance_observe(&side->instance, observer);
}

static struct reason reason_for(const struct frame_difference *found, double tolerance,
                                bool has_rounded) {
    bool is_rounding = tolerance == 0 && found->error <= DEFAULT_TOLERANCE;
    struct reason reason =
        reason_with_text(is_rounding ? REASON_ROUNDING : REASON_WRONG_ANSWER, found->first.text);
    if (!is_rounding && found->error <= PLAUSIBLE_ROUNDING) {
        SAY(&reason,
            ". Only floats differ, by up to %.1e of their size; if that is rounding, "
            "--tolerance %g allows it",
            found->error, pow(10, ceil(log10(2 * found->error))));
    } else if (isinf(found->error) && has_rounded) {
        SAY(&reason,
            ". --tolerance covers only floats; their rounding may have tipped a comparison");
    }
    return reason;
}

/* A user's reference may be the one at fault. Then a second copy of it differs too. */
static void blame_unsteady_reference(const struct cd_variant *reference,
                                     const struct run_context *context, struct observer *observers,
                                     struct difference *difference) {
    struct side again = {0};
    open_side(&again, context, reference);
    observe_after(&again, difference->frame, &observers[SUSPECT]);
    struct comparer comparer = {"another copy of it", .notable_error = context->request->tolerance};
    struct frame_difference found = compare_frames(&comparer, observers);
    if (found.error > fmax(context->request->tolerance, DEFAULT_TOLERANCE)) {
        difference->reason = reason_with_text(REASON_UNSTEADY_REFERENCE, found.first.text);
    }
}

static void compare_in_child(const void *opaque_request, void *opaque_reply) {
    const struct difference_request *request = opaque_request;
    struct difference_reply *reply = opaque_reply;
    struct difference *difference = &reply->difference;
    struct frame_range range = request->range;
    double tolerance = request->run.tolerance;
    supervisor_attach(&reply->supervision);
    struct run_context context;
    run_context_open(&context, &request->run);
    run_context_start_threads(&context);
    const struct cd_variant *variants[SIDES] = {
        run_load_variant(&request->run, &request->variants[0], 0),
        run_load_variant(&request->run, &request->variants[1], 0)};
    struct side sides[SIDES] = {0};
    struct observer observers[SIDES] = {0};
    struct comparer comparer = {request->trusted.text,
                                .notable_error = tolerance > 0 ? tolerance : DEFAULT_TOLERANCE};
    for (size_t i = 0; i < SIDES; i++) {
        open_side(&sides[i], &context, variants[i]);
        comparer.runs[i] = sides[i].instance.run;
    }
    for (size_t frame = range.first;; frame = size_min(frame + range.stride, range.last)) {
        for (size_t i = 0; i < SIDES; i++) {
            observe_after(&sides[i], frame, &observers[i]);
        }
        struct frame_difference found = compare_frames(&comparer, observers);
        difference->frame = frame;
        difference->suspect_digest = observers[SUSPECT].digest;
        if (found.error > tolerance) {
            difference->rounding_grew = frame >= MOST_VERIFIED_FRAMES &&
                                        found.error <= GRADUAL_GROWTH * difference->rounding;
            if (!difference->rounding_grew) {
                difference->reason = reason_for(&found, tolerance, difference->rounding > 0);
            }
            break;
        }
        difference->rounding = fmax(difference->rounding, found.error);
        if (frame == range.last) {
            break;
        }
    }
    if (difference->reason.code == REASON_WRONG_ANSWER && context.trial.workload->lacks_reference) {
        blame_unsteady_reference(variants[TRUSTED], &context, observers, difference);
    }
}

CHILD_JOB(difference_job, compare_in_child, struct difference_request, struct difference_reply);

struct difference find_difference(const struct duel *duel, const struct cd_variant *trusted,
                                  const struct cd_variant *suspect, struct frame_range range) {
    assert(range.first <= range.last && range.stride > 0);
    struct difference_request request = {
        duel->request,
        {manifest_of_variant(trusted), manifest_of_variant(suspect)},
        range,
        name_of_build(trusted)};
    struct difference_reply reply;
    struct reason stopped = supervisor_run(&difference_job, &request, &reply);
    struct reason *reason = &reply.difference.reason;
    if (stopped.code != REASON_NONE && reason->code == REASON_NONE) {
        *reason = (struct reason){REASON_WRONG_ANSWER};
        SAY(reason, "it differs from %s, and finding out where failed: %s", trusted->name,
            reason_message(&stopped).text);
        reply.difference.frame = size_max(reply.difference.frame, range.first);
    }
    reason->count = (double)reply.difference.frame;
    return reply.difference;
}

struct difference explain_mismatch(const struct duel *duel, const struct cd_variant *trusted,
                                   const struct cd_variant *suspect, size_t frame, size_t frames) {
    if (duel->request.tolerance > 0) {
        return find_difference(duel, trusted, suspect, (struct frame_range){0, frames - 1, 1});
    }
    struct difference difference =
        find_difference(duel, trusted, suspect, (struct frame_range){frame, frame, 1});
    struct reason *reason = &difference.reason;
    if (reason->code == REASON_NONE) {
        reason->code = REASON_WRONG_ANSWER;
        SAY(reason, "a second try agreed with %s, so its answers vary from run to run",
            trusted->name);
    }
    return difference;
}

void note_rounding(struct duel *duel, struct entry *entry, const struct difference *difference) {
    const double least_worth_keeping = 1e-20; /* less is only the sign of a zero */
    if (difference->rounding > least_worth_keeping) {
        entry->result->rounding = round_figure(fmax(entry->result->rounding, difference->rounding));
    }
    if (difference->rounding_grew && !entry->rounding_grew) {
        struct warning warning = warning_with_text(WARNING_ROUNDING_GREW, entry->result->label);
        warning.count = (double)difference->frame;
        duel_warn(duel, &warning);
        entry->rounding_grew = true;
    }
}
