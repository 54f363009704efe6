#include "race/worker/run_context.h"

#include "patterns/trace/recording.h"
#include "race/worker/supervisor.h"

#include <math.h>

/* --- The image of a recording: its struct, frames, ids and rows, and the names of the ids. */

static void append(struct buffer *image, const void *content, size_t bytes) {
    memcpy(buffer_append(image, bytes), content, bytes);
}

bool share_recording(struct recording *recording, struct failure *failure) {
    struct buffer image = {0};
    append(&image, recording, sizeof *recording);
    append(&image, recording->frames, recording->frame_count * sizeof *recording->frames);
    append(&image, recording->ids.members.data, recording->ids.count * sizeof(struct interned));
    append(&image, recording->rows, recording->row_count * sizeof *recording->rows);
    for (size_t i = 0; i < recording->ids.count; i++) {
        const char *name = intern_table_at(&recording->ids, i)->name;
        append(&image, name ? name : "", name ? strlen(name) + 1 : 0);
    }
    bool is_kept = keep_in_memory(image.data, image.used, &recording->image, failure);
    buffer_free(&image);
    return is_kept;
}

/* It has no path and no format, which only the parent asks for. */
static const struct recording *map_recording(const char *file) {
    const struct recording *image = file_map(file);
    if (!image) {
        out_of_memory();
    }
    struct recording *recording = must_copy(image, 1, sizeof *image);
    size_t units = image->ids.count;
    recording->path = NULL;
    recording->format = (struct recording_format){0};
    recording->frames = (struct recording_frame *)(image + 1);
    const struct interned *ids = (const void *)(recording->frames + image->frame_count);
    recording->ids = (struct intern_table){{must_copy(ids, units, sizeof *ids)}, .count = units};
    recording->rows = (struct recording_row *)(ids + units);
    char *name = (char *)(recording->rows + image->row_count);
    for (size_t i = 0; i < units; i++) {
        if (ids[i].name) {
            intern_table_at(&recording->ids, i)->name = name;
            name += strlen(name) + 1;
        }
    }
    return recording;
}

/* --- The request, and what a worker makes of it. */

struct run_request run_request_make(const struct plan *plan, const struct trial *trial) {
    const struct recording *recording = trial->recording;
    struct run_request request = {
        .trial = {.pattern = manifest_of_pattern(trial->workload),
                  .scenario =
                      recording ? 0 : (size_t)(trial->scenario - trial->workload->scenarios),
                  .recording = recording ? recording->image : (struct path){{0}},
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
    request.spare_cpu = -1;
    if (trial_threads(trial) == 1 && topology->usable_cpus > 1) {
        struct thread_placement pair;
        topology_place_threads(topology, 2, &pair);
        request.spare_cpu = pair.on_first_kind == 2 ? pair.cpus[1] : -1;
    }
    return request;
}

const char *allocator_for_timing(const struct trial *trial, const struct cd_variant *variant) {
    if (!trial->workload->variants_are_unconfined) {
        return module_allocator(&(struct module){0});
    }
    /* Another allocator's `new` would go past a private heap. */
    return trial_heap(trial) == HEAP_SYSTEM ? module_allocator(&library_of(variant)->module) : NULL;
}

size_t processes_that_fit(const struct run_request *request, const struct trial *trial) {
    const size_t with_guards_or_cache_model = 8;
    size_t bytes = trial->n * with_guards_or_cache_model * trial_item_bytes(trial) +
                   trial_harness_bytes(trial, 1);
    return size_max(1, size_min(usable_cpu_count(), request->memory / size_max(bytes, 1)));
}

const struct cd_variant *run_load_variant(const struct run_request *request,
                                          const struct variant_manifest *manifest, size_t entry) {
    struct failure failure;
    if (load_pattern(&request->trial.pattern)->variants_are_unconfined) {
        pages_remember_files(); /* all that follow are the case's */
    }
    supervisor_step(
        (struct step){entry, LOADING, .cpu_limit = LOADING_SECONDS + request->hang_limit});
    const struct cd_variant *variant = load_variant(manifest, &failure);
    if (!variant) {
        supervisor_stop(reason_with_text(REASON_COPY_NOT_LOADED, failure.text));
    }
    supervisor_step((struct step){entry, CREATING, .cpu_limit = INFINITY});
    return variant;
}

void run_context_open(struct run_context *context, const struct run_request *request) {
    const struct trial_request *trial = &request->trial;
    const struct workload *workload = load_pattern(&trial->pattern);
    bool has_recording = *trial->recording.text;
    assert(workload && trial->scenario < workload->scenario_count);
    *context = (struct run_context){
        .request = request,
        .trial = {.workload = workload,
                  .scenario =
                      has_recording ? &recording_scenario : &workload->scenarios[trial->scenario],
                  .n = trial->n,
                  .seed = trial->seed,
                  .recording = has_recording ? map_recording(trial->recording.text) : NULL},
        .team.count = 1,
    };
    memcpy(context->trial.values, trial->values, sizeof trial->values);
    context->world = workload->make_world(&context->trial);
    if (workload->variants_are_unconfined) {
        set_default_team_size(trial_threads(&context->trial));
    }
}

void run_context_start_threads(struct run_context *context) {
    const struct thread_placement *threads = &context->request->threads;
    if (!team_start(&context->team, threads)) {
        supervisor_stop((struct reason){REASON_TOO_FEW_THREADS, .count = (double)threads->count});
    }
    if (context->trial.workload->variants_are_unconfined) {
        share_cpus_with_new_threads(threads);
    }
}

const struct cd_variant *run_context_open_for(struct run_context *context,
                                              const struct run_request *request,
                                              const struct variant_manifest *manifest) {
    run_context_open(context, request);
    run_context_start_threads(context);
    return run_load_variant(request, manifest, 0);
}
