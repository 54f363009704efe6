#include "plan.h"

#include "digest.h"
#include "statistics.h"

#include <stdlib.h>

enum { MOST_DUELS = 20000, CORNER_SIZE = 131 };

/* Around every vector, bucket, batch and word width. */
static const size_t check_sizes[] = {0,  1,  2,  3,  4,  5,  7,  8,  9,   15,  16,  17,  23,
                                     24, 25, 31, 32, 33, 63, 64, 65, 127, 128, 129, 257, 1000};

struct planner {
    struct plan *plan;
    const struct selection *selection;
    const struct rig *rig;
    enum purpose purpose;
    const struct workload *workload;
    struct variant_list variants;
    struct value_list lists[PARAMETER_LIMIT]; /* from --set */
    const char *bar;                          /* the last reason for leaving a duel out */
};

static void enter(struct planner *planner, const struct cd_variant *variant) {
    struct variant_list builds = {{variant}, 1};
    if (planner->purpose == FOR_CHECKING && !planner->rig->isa_chosen) {
        builds = builds_of(variant);
    }
    for (size_t i = 0; i < builds.count && planner->variants.count < ENTRY_LIMIT; i++) {
        planner->variants.variants[planner->variants.count++] = builds.variants[i];
    }
}

static void choose_variants(struct planner *planner) {
    const struct names *named = &planner->selection->selectors->variants;
    struct variant_list all = variants_of(planner->workload, planner->rig->cpu_features);
    planner->variants.count = 0;
    for (size_t n = 0; n < size_max(named->count, 1); n++) {
        for (size_t i = 0; i < all.count; i++) {
            if (named->count == 0 || text_equal(named->items[n], all.variants[i]->name)) {
                enter(planner, all.variants[i]);
            }
        }
    }
    /* Whoever adds a file wants it raced, unless they pick among what they add. */
    bool picks = named->count == 0;
    for (size_t i = 0; catalog_addition(i); i++) {
        picks |= names_contain(named, catalog_addition(i)->variant.name);
    }
    for (size_t i = 0; !picks && i < all.count; i++) {
        if (addition_of(all.variants[i])) {
            enter(planner, all.variants[i]);
        }
    }
}

/* A variant that is barred from the scenario appears, as skipped, only if it was asked for. */
static void add_fixture(struct planner *planner, const struct trial *trial) {
    const struct selectors *selectors = planner->selection->selectors;
    struct fixture fixture = {.trial = *trial};
    uint64_t digest = trial_digest(trial);
    bool playable = false;
    for (size_t i = 0; i < planner->variants.count; i++) {
        const struct cd_variant *variant = planner->variants.variants[i];
        const char *bar = barred_from(trial->workload, trial->scenario, variant);
        planner->bar = bar ? bar : planner->bar;
        playable |= !bar;
        if (!bar || selectors->variants.count > 0) {
            fixture.variants.variants[fixture.variants.count++] = variant;
            digest = digest_word(digest_text(digest, variant->name), variant->cpu_features);
            digest =
                addition_of(variant) ? digest_word(digest, addition_of(variant)->digest) : digest;
        }
    }
    for (size_t i = fixture.variants.count; i-- > 0;) {
        if (text_equal(fixture.variants.variants[i]->name, selectors->baseline)) {
            fixture.baseline = i;
        }
    }
    struct plan *plan = planner->plan;
    if (playable && plan->count <= MOST_DUELS) {
        memcpy(buffer_append(&plan->fixtures, sizeof fixture), &fixture, sizeof fixture);
        plan->count++;
        plan->digest = digest_word(digest_word(plan->digest, digest), fixture.baseline);
    }
}

/* Every combination of the lists from `parameter` on, at every size. */
static void add_combinations(struct planner *planner, struct trial trial,
                             const struct value_list *lists, size_t parameter,
                             const struct value_list *sizes) {
    if (parameter == parameter_count(trial.workload)) {
        for (size_t i = 0; i < sizes->count; i++) {
            trial.n = (size_t)sizes->values[i];
            add_fixture(planner, &trial);
        }
        return;
    }
    size_t count = trial_uses(&trial, parameter) ? lists[parameter].count : 0;
    for (size_t i = 0; i < size_max(count, 1) && planner->plan->count <= MOST_DUELS; i++) {
        if (count > 0) {
            trial.values[parameter] = lists[parameter].values[i];
        }
        add_combinations(planner, trial, lists, parameter + 1, sizes);
    }
}

static struct value_list sizes_for(const struct planner *planner, const struct trial *trial) {
    const struct selection *selection = planner->selection;
    struct value_list list = selection->sizes;
    if (trial->trace) {
        list.values[list.count++] = (double)trial->n;
    } else if (list.count == 0 && planner->purpose == FOR_CHECKING) {
        for (size_t i = 0; i < COUNT_OF(check_sizes); i++) {
            list.values[list.count++] = (double)check_sizes[i];
        }
    } else if (list.count == 0) {
        const struct preset *preset = planner->rig->preset;
        struct sizes sizes = default_sizes(preset, trial->workload, &planner->rig->topology);
        bool all = preset->thorough || trial->scenario->headline ||
                   selection->selectors->scenarios.count > 0;
        for (size_t i = 0; i < sizes.count; i++) {
            if (all || sizes.values[i] != sizes.past_last_cache) {
                list.values[list.count++] = (double)sizes.values[i];
            }
        }
    }
    return list;
}

/* The trial with one parameter changed, unless that is its default and so is there already. */
static void add_variation(struct planner *planner, struct trial trial, size_t parameter,
                          double value) {
    if (trial.values[parameter] != value && trial_uses(&trial, parameter)) {
        trial.values[parameter] = value;
        add_fixture(planner, &trial);
    }
}

static void add_corners(struct planner *planner, struct trial trial) {
    trial.n = CORNER_SIZE;
    for (size_t i = 0; i < parameter_count(trial.workload); i++) {
        const struct parameter *parameter = parameter_at(trial.workload, i);
        bool choice = parameter->type == PARAMETER_CHOICE;
        for (size_t k = 0;
             choice ? parameter->choices[k] != NULL : k < COUNT_OF(parameter->corners); k++) {
            add_variation(planner, trial, i, choice ? (double)k : parameter->corners[k]);
        }
    }
}

static bool add_sweeps(struct planner *planner, struct trial trial, struct failure *failure) {
    const struct workload *workload = trial.workload;
    const struct preset *preset = planner->rig->preset;
    struct sizes sizes = default_sizes(preset, workload, &planner->rig->topology);
    for (const struct sweep *sweep = workload->sweeps;
         sweep < workload->sweeps + workload->sweep_count; sweep++) {
        struct value_list list = {0};
        if (text_equal(sweep->scenario, trial.scenario->name) &&
            !parse_sweep(workload, sweep, preset->thorough, &list, failure)) {
            return false;
        }
        bool mapped = preset->thorough && sweep->quick;
        for (size_t level = 0; level < (mapped ? sizes.level_count : 1); level++) {
            trial.n = mapped ? sizes.by_level[level] : sizes.in_last_cache;
            bool repeats = level > 0 && trial.n == sizes.by_level[level - 1];
            for (size_t k = 0; !repeats && k < list.count; k++) {
                add_variation(planner, trial, parameter_index(workload, sweep->parameter),
                              list.values[k]);
            }
        }
    }
    return true;
}

/* The presets' sweep of the parameter in --crossover: the scenario's, or else the first, or NULL.
 */
static const struct sweep *sweep_to_narrow(const struct planner *planner, const char *scenario) {
    const struct sweep *found = NULL;
    for (size_t i = 0; i < planner->workload->sweep_count; i++) {
        const struct sweep *sweep = &planner->workload->sweeps[i];
        if (text_equal(sweep->parameter, planner->plan->narrowed) &&
            (!found || text_equal(sweep->scenario, scenario))) {
            found = sweep;
        }
    }
    return found;
}

/* The coarse sweep that --crossover starts from: the user's values, or else the presets'. */
static bool add_coarse_sweep(struct planner *planner, const struct trial *trial,
                             struct value_list *sizes, struct failure *failure) {
    const struct workload *workload = trial->workload;
    const char *key = planner->plan->narrowed;
    size_t index = parameter_index(workload, key);
    struct value_list lists[PARAMETER_LIMIT];
    memcpy(lists, planner->lists, sizeof lists);
    struct value_list *values = index < parameter_count(workload) ? &lists[index] : sizes;
    if (values != sizes) {
        const struct sweep *sweep = sweep_to_narrow(planner, trial->scenario->name);
        if (parameter_at(workload, index)->type == PARAMETER_CHOICE) {
            return FAIL(failure,
                        "%s is a choice, with nothing between its values to narrow; "
                        "sweep it with --set",
                        key);
        }
        if (!trial_uses(trial, index)) {
            return FAIL(failure, "%s has no effect in scenario %s", key, trial->scenario->name);
        }
        if (sweep && values->count == 0 &&
            !(parse_sweep(workload, sweep, true, values, failure) &&
              value_list_add(values, trial->values[index], failure))) {
            return false;
        }
        if (!trial->trace && planner->selection->sizes.count == 0) {
            const struct rig *rig = planner->rig;
            *sizes = (struct value_list){
                {(double)default_sizes(rig->preset, workload, &rig->topology).in_last_cache}, 1};
        }
    }
    qsort(values->values, values->count, sizeof *values->values, compare_doubles);
    add_combinations(planner, *trial, lists, 0, sizes);
    return values->count > 1 ||
           FAIL(failure, "--crossover needs a range to search in %s: add --set %s=LOW,HIGH",
                workload->name, key);
}

static bool is_selected(const struct planner *planner, const struct scenario *scenario) {
    const struct selection *selection = planner->selection;
    if (selection->selectors->scenarios.count > 0) {
        return names_contain(&selection->selectors->scenarios, scenario->name);
    }
    const struct sweep *narrowed = sweep_to_narrow(planner, NULL);
    if (narrowed) {
        return text_equal(narrowed->scenario, scenario->name);
    }
    if (selection->sizes.count > 0 || planner->plan->narrowed) {
        return scenario == planner->workload->scenarios;
    }
    return planner->purpose == FOR_CHECKING || !scenario->edge_cases;
}

static bool add_scenario(struct planner *planner, const struct scenario *scenario,
                         struct failure *failure) {
    const struct selection *selection = planner->selection;
    struct trial trial = trial_make(planner->workload, scenario, selection->seed, selection->trace);
    struct value_list sizes = sizes_for(planner, &trial);
    if (planner->plan->narrowed) {
        return add_coarse_sweep(planner, &trial, &sizes, failure);
    }
    add_combinations(planner, trial, planner->lists, 0, &sizes);
    if (selection->trace || selection->sizes.count > 0 ||
        selection->selectors->settings.count > 0) {
        return true;
    }
    if (planner->purpose == FOR_TIMING) {
        return add_sweeps(planner, trial, failure);
    }
    add_corners(planner, trial);
    return true;
}

/* Of a pattern that was named, and whose duels start at `first`. */
static bool check_lists_have_effect(const struct planner *planner, size_t first,
                                    struct failure *failure) {
    const struct plan *plan = planner->plan;
    for (size_t parameter = 0;
         planner->selection->selectors->patterns.count > 0 && parameter < PARAMETER_LIMIT;
         parameter++) {
        const struct value_list *list = &planner->lists[parameter];
        bool idle =
            first < plan->count && list->count > 0 &&
            (list->count > 1 || list->values[0] != plan_at(plan, first)->trial.values[parameter]);
        for (size_t i = first; idle && i < plan->count; i++) {
            idle = !trial_uses(&plan_at(plan, i)->trial, parameter);
        }
        if (idle) {
            describe_failure(failure, "%s has no effect in scenario %s. It has in:",
                             parameter_at(planner->workload, parameter)->name,
                             plan_at(plan, first)->trial.scenario->name);
            if (parameter_at(planner->workload, parameter)->needs_trace) {
                text_append(failure->message, MESSAGE_SIZE, " --trace");
            }
            for (size_t i = 0; i < planner->workload->scenario_count; i++) {
                struct trial other =
                    trial_make(planner->workload, &planner->workload->scenarios[i], 0, NULL);
                if (trial_uses(&other, parameter) && !other.scenario->edge_cases) {
                    text_append(failure->message, MESSAGE_SIZE, " %s", other.scenario->name);
                }
            }
            return false;
        }
    }
    return true;
}

static bool add_workload(struct planner *planner, struct failure *failure) {
    const struct workload *workload = planner->workload;
    const struct selectors *selectors = planner->selection->selectors;
    const char *narrowed = planner->plan->narrowed;
    if (narrowed && !text_equal(narrowed, "n") &&
        parameter_index(workload, narrowed) == parameter_count(workload)) {
        return selectors->patterns.count == 0 ||
               FAIL(failure, "%s has no parameter %s", workload->name, narrowed);
    }
    memset(planner->lists, 0, sizeof planner->lists);
    for (size_t i = 0; i < selectors->settings.count; i++) {
        if (!parse_setting(workload, selectors->settings.items[i], planner->lists, failure)) {
            return false;
        }
    }
    choose_variants(planner);
    size_t before = planner->plan->count;
    if (planner->selection->trace) {
        return add_scenario(planner, &trace_scenario, failure);
    }
    for (size_t i = 0; i < workload->scenario_count; i++) {
        if (is_selected(planner, &workload->scenarios[i]) &&
            !add_scenario(planner, &workload->scenarios[i], failure)) {
            return false;
        }
    }
    if (!check_lists_have_effect(planner, before, failure)) {
        return false;
    }
    return planner->plan->count > before || selectors->patterns.count == 0 || before > MOST_DUELS ||
           FAIL(failure,
                "the selection matches nothing in %s%s%s; `cacheduel list %s` shows what it has",
                workload->name, planner->bar ? ": " : "", planner->bar ? planner->bar : "",
                workload->name);
}

bool plan_make(struct plan *plan, const struct selection *selection, const struct rig *rig,
               enum purpose purpose, struct failure *failure) {
    *plan = (struct plan){.narrowed = selection->selectors->crossover,
                          .digest = digest_text(0, rig->preset->name)};
    plan->digest = digest_text(plan->digest, plan->narrowed ? plan->narrowed : "");
    plan->digest = digest_bytes(plan->digest, &rig->budget, sizeof rig->budget);
    plan->digest = digest_bytes(plan->digest, &rig->frame_limit, sizeof rig->frame_limit);
    if (rig->choices.tlb) {
        plan->digest = digest_text(plan->digest, rig->choices.tlb);
    }
    struct planner planner = {.plan = plan, .selection = selection, .rig = rig, .purpose = purpose};
    for (size_t i = 0; i < selection->workload_count; i++) {
        planner.workload = selection->workloads[i];
        if (!add_workload(&planner, failure)) {
            return false;
        }
    }
    if (plan->count > MOST_DUELS) {
        return FAIL(failure, "the selection has over %d duels; shorten its lists", MOST_DUELS);
    }
    return plan->count > 0 ||
           FAIL(failure, "the selection matches nothing%s%s; see `cacheduel list`",
                planner.bar ? ": " : "", planner.bar ? planner.bar : "");
}

void plan_free(struct plan *plan) {
    buffer_free(&plan->fixtures);
}
