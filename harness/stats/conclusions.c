#include "stats/conclusions.h"

#include "stats/budget.h"
#include "stats/cause.h"
#include "stats/recommendation.h"
#include "stats/sweep.h"
#include "stats/threshold.h"
#include "stats/verdict.h"

static void add_budgets(struct results *results, const series_list *all, bool varying) {
    struct arena *arena = &results->conclusions_arena;
    FOR_EACH(series, *all) {
        if (text_equal(series->parameter, "n") && series_varies(series) == varying) {
            *LIST_APPEND(arena, results->budgets) =
                derive_budget(series, results->budget_ns, arena);
        }
    }
}

void draw_conclusions(struct results *results) {
    struct arena *arena = &results->conclusions_arena;
    arena_free(arena);
    LIST_RESET(results->sweeps);
    LIST_RESET(results->budgets);
    LIST_RESET(results->thresholds);
    FOR_EACH(duel, results->duels) {
        duel->outcome = outcome_of(duel); /* which older files lack */
        const struct entry_result *layout = recommend_layout(duel).chosen;
        duel->recommended = layout ? layout->variant : NULL;
        derive_causes(results->probe, duel, arena);
    }
    lesson_list lessons = find_lessons(results, arena);
    FOR_EACH(lesson, lessons) {
        struct threshold threshold;
        if (derive_threshold(results, lesson, &threshold, arena)) {
            *LIST_APPEND(arena, results->thresholds) = threshold;
        }
    }
    series_list all = find_series(results, arena);
    FOR_EACH(series, all) {
        if (series_varies(series)) {
            *LIST_APPEND(arena, results->sweeps) = derive_sweep(series, arena);
        }
    }
    if (results->budget_ns > 0) {
        add_budgets(results, &all, true);
        /* One size says little, so it is given only where there is nothing better. */
        if (results->budgets.count == 0) {
            add_budgets(results, &all, false);
        }
    }
}
