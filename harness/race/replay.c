#include "race/replay.h"

#include "base/os/streams.h"

#include <errno.h>
#include <math.h>

struct replay_request {
    struct run_request run;
    struct variant_manifest variant;
};

static _Noreturn void stop_for_output(void) {
    supervisor_stop(reason_with_text(REASON_OUTPUT_FAILED, strerror(errno)));
}

static void replay_in_child(const void *opaque, void *supervision) {
    const struct replay_request *request = opaque;
    supervisor_attach(supervision);
    struct run_context context;
    run_context_open(&context, &request->run);
    const struct trial *trial = &context.trial;
    FILE *stream = child_open_parent_output();
    if (!stream) {
        stop_for_output();
    }
    struct instance_buffers buffers = {0};
    struct instance instance;
    instance_open(&instance,
                  &(struct instance_setup){
                      &context, run_load_variant(&request->run, &request->variant, 0), &buffers});
    fprintf(stream, "%s\n", trial->workload->replay_header);
    while (instance.frame < trial_cycle(trial) && !ferror(stream)) {
        /* The answers are wanted however long they take, and a pager may hold them up. */
        instance_announce(&instance, PLAYING, INFINITY, false);
        instance_prepare(&instance, 1);
        instance_play(&instance, 1);
        trial->workload->replay(instance.run, stream);
    }
    if ((ferror(stream) || fflush(stream) != 0) && !is_closed_pipe(errno)) {
        stop_for_output();
    }
    instance_close(&instance);
}

CHILD_JOB(replay_job, replay_in_child, struct replay_request, struct supervision);

struct reason replay_entry(const struct duel *duel, const struct entry *entry) {
    assert(duel->trial.recording && entry_is_ok(entry->result));
    struct replay_request request = {duel->request, manifest_of_variant(entry->variant)};
    struct supervision reply;
    return supervisor_run(&replay_job, &request, &reply);
}
