#include "race/explain/analysis.h"

#include "race/catalog/traced_code.h"
#include "race/explain/cache_figures.h"
#include "race/explain/library_time.h"
#include "race/explain/traced_run.h"
#include "race/judge/lesson.h"
#include "results/merge.h"

struct task {
    struct duel *duel;
    struct entry *entry;
};

typedef LIST_OF(struct task) task_list;
typedef LIST_OF(struct analyzed_entry) analyzed_list;

static enum reason_code find_obstacle(const struct trial *trial, const struct cd_variant *variant) {
    if (trial_threads(trial) > 1 && !trial->workload->variants_are_unconfined) {
        return REASON_MODEL_HAS_ONE_CORE;
    }
    if (variant->allocates_elsewhere && trial_is_cold(trial)) {
        return REASON_MODEL_CANNOT_FLUSH;
    }
    if (!traced_build_of(variant)) {
        return library_of(variant)->file ? REASON_CAME_BUILT : REASON_NO_TRACED_BUILD;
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

/* The plain way gets more, since a summary has no causes without it. 0 is no limit. */
static size_t most_accesses_for(const struct task *task) {
    const struct limits *limits = &task->duel->plan->limits;
    const struct trial *trial = &task->duel->trial;
    size_t allowance = text_equal(task->entry->result->variant, trial->workload->plain) ? 2 : 1;
    return limits->default_sizes ? allowance * limits->preset->most_accesses / trial_cycle(trial)
                                 : 0;
}

static struct analysis_request request_for(const struct task *task,
                                           const struct geometry *geometry) {
    return (struct analysis_request){task->duel->request, manifest_of_variant(task->entry->variant),
                                     traced_library_of(task->entry->variant)->file, *geometry,
                                     most_accesses_for(task)};
}

static bool record_reply(const struct task *task, const struct analysis_reply *reply,
                         const struct geometry *geometry, analyzed_list *analyzed,
                         struct arena *arena, struct failure *failure) {
    struct reason reason =
        interrupted() ? (struct reason){REASON_INTERRUPTED} : reply->supervision.reason;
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
    run_traced(requests, replies, tasks.count, processes);
    analyzed_list analyzed = {0};
    bool complete = true;
    for (size_t i = 0; complete && i < tasks.count; i++) {
        complete = record_reply(&tasks.items[i], &replies[i], geometry, &analyzed, &arena, failure);
    }
    if (complete) {
        measure_library_time(analyzed.items, analyzed.count, processes);
        complete = !interrupted() || FAIL(failure, "%s", reason_plain_message(REASON_INTERRUPTED));
    }
    arena_free(&arena);
    return complete;
}

/* NULL if its duel was beyond the plan, has nothing to compare, or has been analysed. */
static struct duel *create_duel_for(const struct lesson *lesson, const struct results *results,
                                    const struct plan *plan) {
    size_t index = (size_t)(lesson->duel - results->duels.items);
    if (index >= plan->count || lesson->entries.count < 2 || lesson->duel->cache_model) {
        return NULL;
    }
    struct variant_list shown = {.count = 0};
    FOR_EACH(featured, lesson->entries) {
        size_t place = (size_t)(featured->entry - lesson->duel->entries.items);
        shown.variants[shown.count++] = plan_at(plan, index)->variants.variants[place];
    }
    return duel_create(plan, &plan_at(plan, index)->trial, &shown);
}

bool analyze_lessons(struct results *results, const struct plan *plan, struct failure *failure) {
    struct duel *duels[PATTERN_LIMIT];
    size_t indices[PATTERN_LIMIT];
    size_t count = 0;
    lesson_list lessons = find_lessons(results, &results->arena);
    for (size_t i = 0; i < size_min(lessons.count, PATTERN_LIMIT); i++) {
        indices[count] = (size_t)(lessons.items[i].duel - results->duels.items);
        duels[count] = create_duel_for(&lessons.items[i], results, plan);
        count += duels[count] != NULL;
    }
    struct geometry geometry;
    bool going = count == 0 ||
                 (choose_geometry(&geometry, &plan->environment->topology, NULL, failure) &&
                  traced_code_load(failure) && analyze_duels(duels, count, &geometry, failure));
    traced_code_unload();
    for (size_t i = 0; i < count; i++) {
        if (going) {
            adopt_analysis(&results->duels.items[indices[i]], &duels[i]->result);
            results->duels.items[indices[i]].analyzed_for_summary = true;
            arena_adopt(&results->arena, &duels[i]->arena);
        }
        duel_free(duels[i]);
    }
    return going;
}
