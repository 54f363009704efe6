#include "plan/planning.h"

#include "common/digest.h"
#include "plan/plan_sweeps.h"

/* Around every vector, bucket, batch and word width. */
static const size_t check_sizes[] = {0,  1,  2,  3,  4,  5,  7,  8,  9,   15,  16,  17,  23,
                                     24, 25, 31, 32, 33, 63, 64, 65, 127, 128, 129, 257, 1000};

static struct variant_list builds_to_enter(const struct planner *planner,
                                           const struct cd_variant *variant) {
    const struct plan *plan = planner->plan;
    struct variant_list builds = toolchain_builds_of(variant);
    /* A peer is not built again, so beside other toolchains it races only if it is named. */
    bool is_left_out = plan->toolchains.count > 0 && variant->kind == CD_PEER &&
                       planner->selection->selectors->variants.count == 0;
    if (builds.count > 0 || is_left_out) {
        return builds;
    }
    return planner->plan->purpose == FOR_CHECKING && !plan->environment->choices.isa
               ? builds_of(variant)
               : (struct variant_list){{variant}, 1};
}

static void enter_variant(struct planner *planner, const struct cd_variant *variant) {
    struct variant_list builds = builds_to_enter(planner, variant);
    planner->entries_wanted += builds.count;
    for (size_t i = 0; i < builds.count && planner->variants.count < ENTRY_LIMIT; i++) {
        planner->variants.variants[planner->variants.count++] = builds.variants[i];
    }
}

static void choose_variants(struct planner *planner) {
    const struct names *named = &planner->selection->selectors->variants;
    struct variant_list all =
        variants_of(planner->workload, planner->plan->environment->cpu_features);
    planner->variants.count = planner->entries_wanted = 0;
    for (size_t n = 0; n < size_max(named->count, 1); n++) {
        for (size_t i = 0; i < all.count; i++) {
            if (named->count == 0 || text_equal(named->items[n], all.variants[i]->name)) {
                enter_variant(planner, all.variants[i]);
            }
        }
    }
    /* Whoever adds a file wants it raced, unless they pick among what they add. */
    bool picks = named->count == 0;
    for (size_t i = 0; catalog_plugin(i); i++) {
        const struct cd_variant *variant = &catalog_plugin(i)->variant;
        picks |= is_added(variant) && names_contain(named, variant->name);
    }
    for (size_t i = 0; !picks && i < all.count; i++) {
        if (is_added(all.variants[i])) {
            enter_variant(planner, all.variants[i]);
        }
    }
}

static struct value_list sizes_for(const struct planner *planner, const struct trial *trial) {
    const struct selection *selection = planner->selection;
    struct value_list list = selection->sizes;
    if (trial->recording) {
        list.values[list.count++] = (double)trial->n;
    } else if (list.count == 0 && planner->plan->purpose == FOR_CHECKING) {
        for (size_t i = 0; i < COUNT_OF(check_sizes); i++) {
            struct trial small = *trial;
            small.n = nearest_size(trial->workload, check_sizes[i]);
            if (list.count == 0 || is_quick_to_check(&small)) {
                value_list_add(&list, (double)small.n, &(struct failure){{0}});
            }
        }
    } else if (list.count == 0) {
        const struct preset *preset = planner->plan->limits.preset;
        struct sizes sizes =
            default_sizes(preset, trial->workload, &planner->plan->environment->topology);
        bool all = preset->thorough || trial->scenario->headline ||
                   selection->selectors->scenarios.count > 0;
        for (size_t i = 0; i < sizes.count; i++) {
            if (all || sizes.values[i] == sizes.by_level[0] ||
                sizes.values[i] == sizes.in_last_cache) {
                list.values[list.count++] = (double)sizes.values[i];
            }
        }
    }
    return list;
}

static bool is_selected(const struct planner *planner, const struct scenario *scenario) {
    const struct selection *selection = planner->selection;
    if (selection->selectors->scenarios.count > 0) {
        return names_contain(&selection->selectors->scenarios, scenario->name);
    }
    const struct preset_sweep *narrowed = sweep_to_narrow(planner, NULL);
    if (narrowed) {
        return text_equal(narrowed->scenario, scenario->name);
    }
    if (selection->sizes.count > 0 || planner->plan->narrowed) {
        return scenario == planner->workload->scenarios;
    }
    return planner->plan->purpose == FOR_CHECKING || !scenario->edge_cases;
}

static bool add_scenario(struct planner *planner, const struct scenario *scenario,
                         struct failure *failure) {
    const struct selection *selection = planner->selection;
    struct trial trial =
        trial_make(planner->workload, scenario, selection->seed, selection->recording);
    struct value_list sizes = sizes_for(planner, &trial);
    if (planner->plan->narrowed) {
        return add_coarse_sweep(planner, &trial, &sizes, failure);
    }
    add_combinations(planner, trial, planner->lists, 0, &sizes);
    if (selection->recording || selection->sizes.count > 0 ||
        selection->selectors->settings.count > 0) {
        return true;
    }
    if (planner->plan->purpose == FOR_TIMING) {
        return add_sweeps(planner, trial, failure);
    }
    add_corners(planner, trial);
    if (scenario->edge_cases && selection->frames == 0) {
        add_counter_trials(planner, trial);
    }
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
            describe_failure(failure, "%s has no effect in scenario %s. It has an effect in:",
                             parameter_at(planner->workload, parameter)->name,
                             plan_at(plan, first)->trial.scenario->name);
            if (parameter_at(planner->workload, parameter)->needs_recording) {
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

static bool check_sizes_fit(const struct planner *planner, struct failure *failure) {
    const struct value_list *sizes = &planner->selection->sizes;
    for (size_t i = 0; i < sizes->count; i++) {
        size_t n = (size_t)sizes->values[i];
        if (!takes_size(planner->workload, n)) {
            return FAIL(failure,
                        "%s does not take n = %zu; the nearest size that its CD_DUEL allows is %zu",
                        planner->workload->name, n, nearest_size(planner->workload, n));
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
    if (planner->entries_wanted > ENTRY_LIMIT && planner->plan->toolchains.count > 0) {
        return FAIL(failure,
                    "with every toolchain, %s would have %zu entries, and a duel holds %d; choose "
                    "fewer with --variant",
                    workload->name, planner->entries_wanted, ENTRY_LIMIT);
    }
    if (!check_sizes_fit(planner, failure)) {
        return false;
    }
    size_t before = planner->plan->count;
    if (planner->selection->recording) {
        return add_scenario(planner, &recording_scenario, failure);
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
                workload->name, planner->exclusion ? ": " : "",
                planner->exclusion ? planner->exclusion : "", workload->name);
}

static uint64_t digest_of_settings(const struct plan *plan) {
    const struct limits *limits = &plan->limits;
    const char *tlb = plan->environment->choices.tlb;
    uint64_t digest =
        digest_text(digest_text(0, limits->preset->name), text_or(plan->narrowed, ""));
    digest = digest_bytes(digest, &limits->budget, sizeof limits->budget);
    digest = digest_bytes(digest, &limits->frame_limit, sizeof limits->frame_limit);
    if (limits->tolerance > 0) {
        digest = digest_bytes(digest, &limits->tolerance, sizeof limits->tolerance);
    }
    return tlb ? digest_text(digest, tlb) : digest;
}

bool plan_duels(struct plan *plan, const struct selection *selection, enum purpose purpose,
                struct failure *failure) {
    struct limits *limits = &plan->limits;
    assert(plan->environment && limits->preset && plan->count == 0);
    limits->default_sizes = !selection->recording && selection->sizes.count == 0;
    limits->memory = size_min(plan->environment->memory,
                              limits->default_sizes ? limits->preset->memory : SIZE_MAX);
    plan->purpose = purpose;
    plan->narrowed = selection->selectors->crossover;
    plan->seeks_thresholds = limits->default_sizes && !plan->narrowed &&
                             selection->selectors->settings.count == 0 &&
                             selection->selectors->scenarios.count == 0;
    plan->digest = digest_of_settings(plan);
    struct planner planner = {.plan = plan, .selection = selection, .frames = selection->frames};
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
                planner.exclusion ? ": " : "", planner.exclusion ? planner.exclusion : "");
}
