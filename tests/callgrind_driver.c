/* Plays the frames of an analysis again with the variants that `run` times, for Callgrind to count.
 * Usage: valgrind --tool=callgrind --trace-children=yes ... callgrind-driver RESULTS. Each dump is
 * named DUEL/ENTRY. */
#include "cli/saved_selectors.h"
#include "cli/session.h"
#include "race/catalog/catalog.h"
#include "race/worker/instance.h"
#include "results/reader.h"

#include <valgrind/callgrind.h>

struct counting_request {
    struct run_request run;
    struct variant_manifest variant;
    size_t warm_up_frames, frames;
    struct word name;
};

static void count_in_child(const void *opaque, void *supervision) {
    const struct counting_request *request = opaque;
    supervisor_attach(supervision);
    struct run_context context;
    run_context_open(&context, &request->run);
    struct instance_buffers buffers = {0};
    struct instance_setup setup = {&context, run_load_variant(&request->run, &request->variant, 0),
                                   &buffers, .heap_seed = context.trial.seed};
    setup.expected = instance_dry_run(&setup);
    struct instance instance;
    instance_open(&instance, &setup);
    CALLGRIND_START_INSTRUMENTATION;
    for (size_t left = request->warm_up_frames + request->frames; left > 0; left--) {
        if (left == request->frames) {
            CALLGRIND_ZERO_STATS;
        }
        instance_prepare(&instance, left);
        CALLGRIND_TOGGLE_COLLECT;
        instance_play(&instance, 1);
        CALLGRIND_TOGGLE_COLLECT;
    }
    CALLGRIND_DUMP_STATS_AT(request->name.text);
}

CHILD_JOB(driver_job, count_in_child, struct counting_request, struct supervision);

static bool count_duel(const struct plan *plan, size_t index, const struct duel_result *duel,
                       struct failure *failure) {
    const struct planned_duel *planned = plan_at(plan, index);
    for (size_t i = 0; i < duel->entries.count; i++) {
        const struct cache_result *cache = duel->entries.items[i].cache;
        if (!cache) {
            continue;
        }
        struct counting_request request = {run_request_make(plan, &planned->trial),
                                           manifest_of_variant(planned->variants.variants[i]),
                                           cache->warm_up_frames, cache->frames,
                                           format_word("%zu/%zu", index, i)};
        struct supervision reply;
        struct reason reason = supervisor_run(&driver_job, &request, &reply);
        if (reason.code != REASON_NONE) {
            return FAIL(failure, "%s", reason_message(&reason).text);
        }
    }
    return true;
}

int main(int argc, char **argv) {
    child_serve(argc, argv);
    struct failure failure = {"it takes one results file"};
    struct results results = {0};
    struct options options = {0};
    struct session session = {0};
    bool going = argc == 2 && add_builtins(&failure) && results_load(&results, argv[1], &failure) &&
                 recall_selectors(&options, &results.plan.arguments, SELECTORS, &failure) &&
                 session_open(&session, &options, FOR_TIMING, &failure);
    session.plan.limits.frame_limit = 3600; /* under Valgrind, nothing is too slow */
    for (size_t i = 0; going && i < results.duels.count; i++) {
        going = count_duel(&session.plan, i, &results.duels.items[i], &failure);
    }
    if (!going) {
        fprintf(stderr, "callgrind-driver: %s\n", failure.text);
    }
    session_close(&session);
    options_free(&options);
    results_free(&results);
    return !going;
}
