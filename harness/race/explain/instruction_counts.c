#include "race/explain/instruction_counts.h"

#include "base/os/callgrind.h"
#include "race/machine/build.h"
#include "race/worker/instance.h"

#include <assert.h>

/* --- An entry's real machine code, played in a worker that runs under Callgrind. Each entry has
 * its own process, since the branch predictor would remember the one before. */

enum { CALLGRIND_SLOWDOWN = 100 };

struct counting_request {
    struct run_request run;
    struct variant_manifest variant;
    size_t warm_up_frames, frames;
    size_t stride;      /* the last of every so many frames is counted */
    struct path folder; /* of Callgrind's files */
};

struct counting_reply {
    struct supervision supervision;
    struct instruction_counts counts; /* over all the counted frames, or zeros */
};

static void play_counted_frame(struct instance *instance) {
    callgrind_toggle_counting();
    instance_play(instance, 1);
    callgrind_toggle_counting();
}

/* The frames are those of the cache model. The branch predictor learns from some of the warm-up,
 * unless a frame is so long that it learns within it. */
static void count_in_child(const void *opaque_request, void *opaque_reply) {
    const struct counting_request *request = opaque_request;
    struct counting_reply *reply = opaque_reply;
    supervisor_attach(&reply->supervision);
    const struct cd_variant *variant = run_load_variant(&request->run, &request->variant, 0);
    struct run_context context;
    run_context_open(&context, &request->run);
    struct instance_buffers buffers = {0};
    struct instance instance;
    instance_open(&instance,
                  &(struct instance_setup){&context, variant, &buffers, .purpose = HEAP_DRY_RUN});
    assert(request->stride > 0);
    size_t training =
        request->stride > 1 ? 0 : size_min(request->warm_up_frames, request->frames - 1);
    for (size_t left = request->warm_up_frames + request->frames; left > 0; left--) {
        instance_announce_frame(&instance);
        instance_prepare(&instance, left);
        bool counts = left <= request->frames && (left - 1) % request->stride == 0;
        callgrind_set_simulating(counts ||
                                 (request->stride == 1 && left <= request->frames + training));
        if (counts) {
            play_counted_frame(&instance);
        } else {
            instance_play(&instance, 1);
        }
    }
    reply->counts = callgrind_take_counts(request->folder.text);
}

CHILD_JOB(counting_job, count_in_child, struct counting_request, struct counting_reply);

/* --- Starts the workers that count. */

/* Callgrind is slow, and a few long frames tell as much as many. */
enum { LONG_FRAME_ACCESSES = 250000, MOST_LONG_FRAMES = 4 };

static size_t stride_for(const struct cache_result *cache) {
    return cache->accesses_per_frame > LONG_FRAME_ACCESSES
               ? divide_up(cache->frames, MOST_LONG_FRAMES)
               : 1;
}

static void record_counts(struct cache_result *cache, struct instruction_counts counts) {
    double frames = (double)divide_up(cache->frames, stride_for(cache));
    if (counts.instructions > 0) {
        cache->instructions_per_frame = round_figure((double)counts.instructions / frames);
        cache->mispredictions_per_frame = round_figure((double)counts.mispredictions / frames);
        cache->atomics_per_frame = round_figure((double)counts.atomics / frames);
    }
}

/* Returns why those that are left without counts have none. */
static enum reason_code try_counting(const struct analyzed_entry *entries, size_t count,
                                     size_t processes) {
    struct path folder;
    if (*this_build.sanitizer) {
        return REASON_SANITIZED_BUILD;
    }
    if (!make_temporary_folder(&folder, &(struct failure){{0}})) {
        return REASON_NO_TEMPORARY_FOLDER;
    }
    struct counting_request *requests = must_allocate(count, sizeof *requests);
    struct counting_reply *replies = must_allocate(count, sizeof *replies);
    for (size_t i = 0; i < count; i++) {
        const struct cache_result *cache = entries[i].cache;
        requests[i] = (struct counting_request){
            entries[i].duel->request, manifest_of_variant(entries[i].variant),
            cache->warm_up_frames,    cache->frames,
            stride_for(cache),        folder};
        requests[i].run.hang_limit *= CALLGRIND_SLOWDOWN;
    }
    struct child_job job = counting_job;
    job.tool = &(struct command_line){0};
    callgrind_start_line(job.tool, folder.text);
    supervisor_run_all(&job, requests, replies, count, processes);
    for (size_t i = 0; i < count; i++) {
        record_counts(entries[i].cache, replies[i].counts);
    }
    bool has_started = replies->supervision.reason.code != REASON_NO_PROCESS;
    command_line_free(job.tool);
    free(requests);
    free(replies);
    remove_temporary_folder(folder.text);
    return has_started ? REASON_CALLGRIND_FAILED : REASON_NO_VALGRIND;
}

void count_instructions(const struct analyzed_entry *entries, size_t count, size_t processes) {
    enum reason_code reason = count > 0 ? try_counting(entries, count, processes) : REASON_NONE;
    for (size_t i = 0; i < count; i++) {
        struct cache_result *cache = entries[i].cache;
        cache->unmeasured.instructions =
            cache->instructions_per_frame > 0 ? NULL : reason_plain_message(reason);
    }
}
