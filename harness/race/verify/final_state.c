#include "race/verify/final_state.h"

#include "race/verify/difference.h"
#include "race/verify/transcript.h"

#include <math.h>
#include <stdlib.h>

/* A cross-check is too slow if its frames are above both of these. */
#define SLOW_CHECK_SECONDS 1e-3
#define SLOW_CHECK_RATIO 8.0

enum { LOOKS = 8 };

struct digests_request {
    struct run_request run;
    struct variant_manifest variant;
    double frame_seconds;
    uint64_t frames[ENTRY_LIMIT]; /* ascending; a digest is taken after each */
    size_t count;
};

struct digests_reply {
    struct supervision supervision;
    uint64_t digests[ENTRY_LIMIT];
};

static void take_digests_in_child(const void *opaque_request, void *opaque_reply) {
    const struct digests_request *request = opaque_request;
    struct digests_reply *reply = opaque_reply;
    supervisor_attach(&reply->supervision);
    struct run_context context;
    const struct cd_variant *variant =
        run_context_open_for(&context, &request->run, &request->variant);
    struct instance_buffers buffers = {0};
    struct instance instance;
    instance_open(&instance,
                  &(struct instance_setup){&context, variant, &buffers, .purpose = HEAP_DRY_RUN});
    size_t batch = divide_up(MOST_ITEMS_PREPARED, size_max(context.trial.n, 1));
    for (size_t i = 0; i < request->count; i++) {
        bool is_new = instance.frame < request->frames[i];
        while (instance.frame < request->frames[i]) {
            size_t frames = size_min(batch, request->frames[i] - instance.frame);
            instance_announce_frames(&instance, frames, (double)frames * request->frame_seconds);
            instance_advance(&instance, frames, 0);
        }
        reply->digests[i] = is_new ? instance_digest(&instance) : reply->digests[i - 1];
    }
}

CHILD_JOB(digests_job, take_digests_in_child, struct digests_request, struct digests_reply);

struct cross_check cross_check_for(const struct duel *duel, const struct entry *entry) {
    struct cross_check check = duel->cross_checks[duel->cross_checks[0].variant == entry->variant];
    /* A built-in pattern has fast variants to spare. A user's duel may have only a slow one. */
    double own_seconds = entry->usage.play_seconds + entry->usage.prepare_seconds;
    bool is_too_slow =
        duel->trial.workload->lacks_reference &&
        check.frame_seconds > fmax(SLOW_CHECK_SECONDS, SLOW_CHECK_RATIO * own_seconds);
    return is_too_slow || entry->result->unverified ? (struct cross_check){NULL, INFINITY} : check;
}

static void drop_late(struct duel *duel, struct entry *entry, const struct reason *reason,
                      size_t frames) {
    size_t usual_frames = duel->frames_to_verify;
    duel->frames_to_verify = frames;
    entry_drop(duel, entry, reason, reason->code == REASON_WRONG_WHEN_TIMED ? "run" : "check");
    duel->frames_to_verify = usual_frames;
}

static struct reason wrong_when_timed(const struct final_state *state,
                                      const struct cd_variant *trusted) {
    struct reason reason = reason_with_text(REASON_WRONG_WHEN_TIMED, trusted->name);
    reason.count = (double)state->frames;
    return reason;
}

/* Verifies the entry again, for all the frames that it was timed in. */
static void drop_wrong_entry(struct duel *duel, const struct final_state *state,
                             const struct cd_variant *trusted) {
    struct arena arena = {0};
    size_t usual_frames = duel->frames_to_verify;
    size_t frames = duel->frames_to_verify = state->frames;
    struct transcript actual = record_transcript(duel, state->entry->variant, &arena);
    struct transcript expected = record_transcript(duel, trusted, &arena);
    duel->frames_to_verify = usual_frames;
    size_t frame = 0;
    struct reason reason = wrong_when_timed(state, trusted);
    if (find_differing_frame(&expected, &actual, &frame)) {
        frames = frame + 1;
        reason = explain_mismatch(duel, trusted, state->entry->variant, frame, frames).reason;
    } else if (reason_status(&actual.reason) == STATUS_FAILED && !reason_aborts(&actual.reason)) {
        reason = actual.reason;
    }
    drop_late(duel, state->entry, &reason, frames);
    arena_free(&arena);
}

/* Comparing every frame would take too long, so that is done only where a look at some of them
 * finds a difference. */
static void check_within_tolerance(struct duel *duel, const struct final_state *state,
                                   const struct cd_variant *trusted) {
    struct entry *entry = state->entry;
    size_t stride = divide_up(state->frames, LOOKS);
    struct difference difference = find_difference(
        duel, trusted, entry->variant, (struct frame_range){0, state->frames - 1, stride});
    if (difference.reason.code != REASON_NONE && stride > 1) {
        size_t last = difference.frame;
        difference = find_difference(duel, trusted, entry->variant,
                                     (struct frame_range){last - size_min(last, stride), last, 1});
    }
    /* Threads may add up in another order each time. */
    bool repeats_itself = !state->used_threads && difference.frame + 1 == state->frames;
    if (difference.reason.code != REASON_NONE) {
        drop_late(duel, entry, &difference.reason, difference.frame + 1);
    } else if (repeats_itself && difference.suspect_digest != state->digest) {
        struct reason reason = wrong_when_timed(state, trusted);
        drop_late(duel, entry, &reason, state->frames);
    } else {
        note_rounding(duel, entry, &difference);
    }
}

static struct digests_request request_for(const struct duel *duel, struct cross_check check,
                                          const struct final_state *states, size_t count) {
    struct digests_request request = {duel->request, manifest_of_variant(check.variant),
                                      check.frame_seconds};
    for (size_t i = 0; i < count; i++) {
        if (cross_check_for(duel, states[i].entry).variant == check.variant) {
            request.frames[request.count++] = states[i].frames;
        }
    }
    qsort(request.frames, request.count, sizeof *request.frames, compare_u64);
    return request;
}

static bool check_against(struct duel *duel, struct cross_check check,
                          const struct digests_request *request, const struct digests_reply *reply,
                          const struct final_state *states, size_t count, struct failure *failure) {
    struct reason reason = reply->supervision.reason;
    if (reason_aborts(&reason)) {
        return FAIL(failure, "%s", reason_message(&reason).text);
    }
    if (reason.code != REASON_NONE) {
        struct warning warning = {WARNING_FINAL_STATE_UNCHECKED};
        SAY(&warning, "%s: %s", check.variant->name, reason_message(&reason).text);
        duel_warn(duel, &warning);
        return true;
    }
    for (const struct final_state *state = states; state < states + count; state++) {
        if (cross_check_for(duel, state->entry).variant != check.variant) {
            continue;
        }
        const uint64_t *at = bsearch(&(uint64_t){state->frames}, request->frames, request->count,
                                     sizeof *request->frames, compare_u64);
        if (reply->digests[at - request->frames] != state->digest) {
            (duel->request.tolerance > 0 ? check_within_tolerance
                                         : drop_wrong_entry)(duel, state, check.variant);
        }
    }
    return true;
}

bool check_final_states(struct duel *duel, const struct final_state *states, size_t count,
                        struct failure *failure) {
    struct cross_check checks[COUNT_OF(duel->cross_checks)];
    struct digests_request requests[COUNT_OF(checks)];
    struct digests_reply replies[COUNT_OF(checks)];
    size_t needed = 0;
    for (size_t i = 0; i < COUNT_OF(checks) && duel->cross_checks[i].variant; i++) {
        checks[needed] = duel->cross_checks[i];
        requests[needed] = request_for(duel, checks[needed], states, count);
        needed += requests[needed].count > 0;
    }
    size_t processes = size_min(needed, processes_side_by_side(duel));
    for (size_t i = 0; i < needed; i++) {
        requests[i].run.threads.pinned &= processes == 1;
    }
    supervisor_run_all(&digests_job, requests, replies, needed, processes);
    bool going = true;
    for (size_t i = 0; going && i < needed; i++) {
        going = check_against(duel, checks[i], &requests[i], &replies[i], states, count, failure);
    }
    return going;
}

void drop_stopped_entry(struct duel *duel, struct entry *entry, const struct reason *reason) {
    struct arena arena = {0};
    size_t usual_frames = duel->frames_to_verify;
    struct reason alone = {REASON_NONE};
    if (reason_status(reason) == STATUS_FAILED && reason->step.activity == PLAYING) {
        duel->frames_to_verify = reason->step.frame + reason->step.later_frames + 1;
        alone = record_transcript(duel, entry->variant, &arena).reason;
    }
    if (alone.code == reason->code) {
        duel->frames_to_verify =
            alone.step.activity == PLAYING ? alone.step.frame + 1 : duel->frames_to_verify;
        entry_drop(duel, entry, &alone, "check");
    } else {
        entry_drop(duel, entry, reason, "run");
    }
    duel->frames_to_verify = usual_frames;
    arena_free(&arena);
}
