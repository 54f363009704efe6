#include "analyze/analysis.h"

#include "analyze/cache_figures.h"
#include "analyze/instruction_counts.h"
#include "analyze/traced_code.h"
#include "analyze/traced_run.h"

struct task {
    struct duel *duel;
    struct entry *entry;
};

typedef LIST_OF(struct task) task_list;
typedef LIST_OF(struct analyzed_entry) analyzed_list;

static enum reason_code find_obstacle(const struct trial *trial, const struct cd_variant *variant) {
    if (trial_threads(trial) > 1 && !trial->workload->is_users) {
        return REASON_MODEL_HAS_ONE_CORE;
    }
    if (variant->allocates_elsewhere && trial_is_cold(trial)) {
        return REASON_MODEL_CANNOT_FLUSH;
    }
    if (!traced_build_of(variant)) {
        return plugin_of(variant) ? REASON_CAME_BUILT : REASON_NO_TRACED_BUILD;
    }
    return REASON_NONE;
}

static void add_tasks(task_list *tasks, struct duel *duel, struct arena *arena) {
    FOR_EACH(entry, duel->entries) {
        if (!entry_is_ok(entry->result)) {
            continue;
        }
        struct reason obstacle = {find_obstacle(&duel->trial, entry->variant)};
        if (obstacle.code == REASON_NONE) {
            *LIST_APPEND(arena, *tasks) = (struct task){duel, entry};
        } else {
            entry_drop(duel, entry, &obstacle, NULL);
        }
    }
}

/* So that no CPU is left waiting for one long task at the end. */
static int largest_first(const void *left, const void *right) {
    size_t a = ((const struct task *)left)->duel->trial.n;
    size_t b = ((const struct task *)right)->duel->trial.n;
    return (a < b) - (a > b);
}

static struct analysis_request request_for(const struct task *task,
                                           const struct geometry *geometry) {
    const struct limits *limits = &task->duel->plan->limits;
    return (struct analysis_request){
        task->duel->request, index_of_variant(task->entry->variant), *geometry,
        limits->default_sizes ? limits->preset->most_accesses / trial_cycle(&task->duel->trial)
                              : 0};
}

static bool record_reply(const struct task *task, const struct analysis_reply *reply,
                         const struct geometry *geometry, analyzed_list *analyzed,
                         struct arena *arena, struct failure *failure) {
    struct reason reason = reply->supervision.reason;
    if (interrupted() || !reply->complete) {
        reason = (struct reason){interrupted() ? REASON_INTERRUPTED : REASON_PROCESS_LOST};
    }
    if (reason_aborts(&reason)) {
        return FAIL(failure, "%s", reason_message(&reason).text);
    }
    if (reason.code != REASON_NONE) {
        entry_drop(task->duel, task->entry, &reason, "analyze");
        task->entry->result->least_accesses_per_frame =
            reason.code == REASON_TOO_MANY_ACCESSES ? reply->summary.counted_accesses : 0;
        return true;
    }
    struct entry_result *result = task->entry->result;
    struct cache_result *cache =
        describe_misses(&reply->summary, task->entry->variant, geometry,
                        task->duel->result.items_per_frame, &task->duel->arena);
    *LIST_APPEND(arena, *analyzed) =
        (struct analyzed_entry){task->duel, task->entry->variant, cache};
    result->cache = cache;
    result->unmeasured.frame_ns = reason_plain_message(REASON_NOT_TIMED_SINGLY);
    result->unmeasured.ns_per_frame = reason_plain_message(REASON_NOT_TIMED);
    return true;
}

bool analyze_duels(struct duel *const *duels, size_t count, const struct geometry *geometry,
                   struct failure *failure) {
    struct arena arena = {0};
    task_list tasks = {0};
    size_t processes = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        duels[i]->result.cache_model = describe_geometry(geometry, &duels[i]->arena);
        processes = size_min(processes, processes_that_fit(&duels[i]->request, &duels[i]->trial));
        add_tasks(&tasks, duels[i], &arena);
    }
    LIST_SORT(tasks, largest_first);
    struct analysis_request *requests = arena_allocate(&arena, tasks.count, sizeof *requests);
    struct analysis_reply *replies = arena_allocate(&arena, tasks.count, sizeof *replies);
    for (size_t i = 0; i < tasks.count; i++) {
        requests[i] = request_for(&tasks.items[i], geometry);
    }
    release_world(); /* each child makes its own, for its tracer to see */
    children_run_all(&analysis_job, requests, replies, tasks.count,
                     size_min(tasks.count, processes));
    analyzed_list analyzed = {0};
    bool complete = true;
    for (size_t i = 0; complete && i < tasks.count; i++) {
        complete = record_reply(&tasks.items[i], &replies[i], geometry, &analyzed, &arena, failure);
    }
    if (complete) {
        count_instructions(analyzed.items, analyzed.count);
        complete = !interrupted() || FAIL(failure, "%s", reason_plain_message(REASON_INTERRUPTED));
    }
    arena_free(&arena);
    return complete;
}
