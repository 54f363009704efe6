#include "race/judge/conclusions.h"

#include "race/explain/cause.h"
#include "race/judge/series.h"
#include "race/judge/sweep.h"
#include "race/judge/threshold.h"
#include "race/judge/verdict.h"

#include <assert.h>
#include <math.h>

/* --- How many items each entry of a series of sizes fits in a frame budget. */

struct timed_size {
    double n, ns; /* NAN where unknown */
};

static double typical_ns(const struct entry_result *entry) {
    return entry->ns_per_frame;
}

static double p99_ns(const struct entry_result *entry) {
    return entry->frame_ns.p99;
}

static size_t size_or_zero(double n) {
    return n >= 0 && n < 1e18 ? (size_t)llround(n) : 0;
}

/* Along a power law through both, to the two digits that this is worth. */
static double interpolate(struct timed_size fits, struct timed_size exceeds, double budget_ns) {
    double n =
        fits.n * pow(exceeds.n / fits.n, log(budget_ns / fits.ns) / log(exceeds.ns / fits.ns));
    double unit = fmax(1, pow(10, floor(log10(n)) - 1));
    return isnan(n) ? NAN : fmax(fits.n, floor(n / unit + 1e-9) * unit);
}

/* It stops at the first size that is over the budget, even if a larger one is within it. */
static struct capacity capacity_of(const struct series *sizes, size_t index, double budget_ns,
                                   double (*time_of)(const struct entry_result *entry)) {
    struct timed_size fits = {NAN, NAN};
    struct timed_size smaller_fits = fits;
    struct timed_size exceeds = fits;
    FOR_EACH(point, sizes->points) {
        const struct entry_result *entry = &point->duel->entries.items[index];
        if (!has_sound_time(point->duel, entry)) {
            continue;
        }
        struct timed_size cost = {point->position, time_of(entry)};
        smaller_fits = cost.n == fits.n ? smaller_fits : fits;
        if (cost.ns <= budget_ns) {
            fits = cost;
        } else if (cost.ns > budget_ns || typical_ns(entry) > budget_ns) {
            exceeds = cost;
            fits = smaller_fits; /* a size that was measured twice has to fit twice */
            break;
        }
    }
    return (struct capacity){size_or_zero(fits.n), size_or_zero(exceeds.n),
                             size_or_zero(interpolate(fits, exceeds, budget_ns))};
}

static struct budget derive_budget(const struct series *sizes, double budget_ns,
                                   struct arena *arena) {
    assert(budget_ns > 0 && text_equal(sizes->parameter, "n"));
    struct budget budget = {summarize_series(sizes, arena)};
    const struct duel_result *first = sizes->points.items[0].duel;
    for (size_t i = 0; i < first->entries.count; i++) {
        *LIST_APPEND(arena, budget.entries) = (struct entry_capacity){
            first->entries.items[i].label, capacity_of(sizes, i, budget_ns, typical_ns),
            capacity_of(sizes, i, budget_ns, p99_ns)};
    }
    return budget;
}

/* --- All the conclusions of a run. */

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
    results->has_conclusions = true;
    LIST_RESET(results->sweeps);
    LIST_RESET(results->budgets);
    LIST_RESET(results->thresholds);
    FOR_EACH(duel, results->duels) {
        duel->outcome = outcome_of(duel); /* which older files lack */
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
