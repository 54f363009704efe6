#include "run/run_context.h"

#include "input/recording.h"
#include "run/supervisor.h"

static struct {
    struct trial trial;
    void *world;
    bool is_made;
} kept;

const void *world_of(const struct trial *trial) {
    if (!kept.is_made || trial_digest(&kept.trial) != trial_digest(trial)) {
        release_world();
        kept.trial = *trial;
        kept.world = trial->workload->make_world(&kept.trial);
        kept.is_made = true;
    }
    return kept.world;
}

void release_world(void) {
    if (kept.is_made) {
        kept.trial.workload->free_world(kept.world);
        kept.is_made = false;
    }
}

struct run_request run_request_make(const struct plan *plan, const struct trial *trial) {
    const struct recording *recording = trial->recording;
    struct run_request request = {
        .trial = {.pattern = index_of_pattern(trial->workload),
                  .scenario =
                      recording ? 0 : (size_t)(trial->scenario - trial->workload->scenarios),
                  .has_recording = recording != NULL,
                  .recording_digest = recording ? recording->digest : 0,
                  .n = trial->n,
                  .seed = trial->seed},
        .frame_limit = frame_limit_for(&plan->limits, trial),
        .hang_limit = hang_limit_for(&plan->limits, trial),
        .memory = plan->limits.memory,
        .tolerance = plan->limits.tolerance,
        .last_cache_bytes = last_cache_of(&plan->environment->topology).bytes,
        .effective_cache_bytes = effective_bytes(last_cache_of(&plan->environment->topology)),
    };
    memcpy(request.trial.values, trial->values, sizeof trial->values);
    const struct topology *topology = &plan->environment->topology;
    if (trial_threads(trial) <= topology->usable_cpus) {
        topology_place_threads(topology, trial_threads(trial), &request.threads);
    }
    return request;
}

size_t processes_that_fit(const struct run_request *request, const struct trial *trial) {
    const size_t with_guards_or_cache_model = 8;
    size_t bytes = trial->n * with_guards_or_cache_model * trial_item_bytes(trial) +
                   trial_harness_bytes(trial, 1);
    return size_max(1, size_min(usable_cpu_count(), request->memory / size_max(bytes, 1)));
}

void run_context_open(struct run_context *context, const struct run_request *request) {
    const struct trial_request *trial = &request->trial;
    const struct workload *workload = catalog_pattern(trial->pattern);
    assert(workload && trial->scenario < workload->scenario_count);
    *context = (struct run_context){
        .request = request,
        .trial = {.workload = workload,
                  .scenario = trial->has_recording ? &recording_scenario
                                                   : &workload->scenarios[trial->scenario],
                  .n = trial->n,
                  .seed = trial->seed,
                  .recording =
                      trial->has_recording ? loaded_recording(trial->recording_digest) : NULL},
        .team.count = 1,
    };
    memcpy(context->trial.values, trial->values, sizeof trial->values);
    context->world = world_of(&context->trial);
    if (workload->is_users) {
        set_default_team_size(trial_threads(&context->trial));
    }
}

void run_context_start_threads(struct run_context *context) {
    const struct thread_placement *threads = &context->request->threads;
    if (!team_start(&context->team, threads)) {
        supervisor_stop((struct reason){REASON_TOO_FEW_THREADS, .count = (double)threads->count});
    }
    if (context->trial.workload->is_users) {
        share_cpus_with_new_threads(threads);
    }
}
