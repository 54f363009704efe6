#include "analyze/lesson_analysis.h"

#include "analyze/analysis.h"
#include "analyze/geometry_choice.h"
#include "analyze/traced_code.h"
#include "results/merge.h"
#include "stats/lesson.h"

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
            arena_adopt(&results->arena, &duels[i]->arena);
        }
        duel_free(duels[i]);
    }
    return going;
}
