#include "race/plan/plan.h"

#include "base/digest.h"
#include "base/statistics.h"

#include <stdlib.h>

/* --- A plan in the making, for the files that make it. */

enum { MOST_DUELS = 20000 };

struct planner {
    struct plan *plan;
    const struct selection *selection;

    const struct workload *workload;
    struct variant_list variants;
    size_t entries_wanted;                    /* which may be more than those */
    struct value_list lists[PARAMETER_LIMIT]; /* from --set */
    size_t frames;                            /* to verify in the duels that are added, or 0 */
    const char *exclusion;                    /* the last reason for leaving a duel out */
};

/* False for a size at which a user's cases take much memory, or may not fit in their arrays. */
static bool is_quick_to_check(const struct trial *trial) {
    const size_t largest_scale = 100000;
    size_t largest_size = trial->workload->growth.largest_size;
    return trial_scale(trial) <= largest_scale && (!largest_size || trial->n <= largest_size);
}

/* A variant that is excluded from the scenario appears, as skipped, only if it was asked for. */
static void add_duel(struct planner *planner, const struct trial *trial) {
    const struct selectors *selectors = planner->selection->selectors;
    struct planned_duel planned = {.trial = *trial, .frames = planner->frames};
    uint64_t digest = trial_digest(trial);
    bool playable = false;
    for (size_t i = 0; i < planner->variants.count; i++) {
        const struct cd_variant *variant = planner->variants.variants[i];
        const char *exclusion = excluded_from(trial->workload, trial->scenario, variant);
        planner->exclusion = exclusion ? exclusion : planner->exclusion;
        playable |= !exclusion;
        if (!exclusion || selectors->variants.count > 0) {
            planned.variants.variants[planned.variants.count++] = variant;
            digest = digest_word(digest_text(digest, variant->name), variant->cpu_features);
            digest = library_of(variant)->file ? digest_word(digest, library_of(variant)->digest)
                                               : digest;
        }
    }
    for (size_t i = planned.variants.count; i-- > 0;) {
        if (text_equal(planned.variants.variants[i]->name, selectors->baseline)) {
            planned.baseline = i;
        }
    }
    struct plan *plan = planner->plan;
    if (playable && plan->count <= MOST_DUELS) {
        memcpy(buffer_append(&plan->duels, sizeof planned), &planned, sizeof planned);
        plan->count++;
        plan->digest = digest_word(digest_word(plan->digest, digest), planned.baseline);
    }
}

/* Every combination of the lists from `parameter` on, at every size. */
static void add_combinations(struct planner *planner, struct trial trial,
                             const struct value_list *lists, size_t parameter,
                             const struct value_list *sizes) {
    if (parameter == parameter_count(trial.workload)) {
        for (size_t i = 0; i < sizes->count; i++) {
            trial.n = (size_t)sizes->values[i];
            add_duel(planner, &trial);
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

/* --- The duels in which a parameter varies though the user listed no values for it. */

enum { CORNER_SIZE = 131, SMALL_CORNER_SIZE = 11 };

/* Past what 16 bits can count. */
enum { MANY_ITEMS = 66000, MANY_FRAMES = 68000, SIZE_FOR_MANY_FRAMES = 3 };

/* The trial with one parameter changed, unless that is its default and so is there already. */
static void add_variation(struct planner *planner, struct trial trial, size_t parameter,
                          double value) {
    if (trial.values[parameter] != value && trial_uses(&trial, parameter)) {
        trial.values[parameter] = value;
        add_duel(planner, &trial);
    }
}

/* Each parameter's awkward values, for `check`. */
static void add_corners(struct planner *planner, struct trial trial) {
    trial.n = nearest_size(trial.workload, CORNER_SIZE);
    if (!is_quick_to_check(&trial)) {
        trial.n = nearest_size(trial.workload, SMALL_CORNER_SIZE);
    }
    for (size_t i = 0; i < parameter_count(trial.workload); i++) {
        const struct parameter *parameter = parameter_at(trial.workload, i);
        bool choice = parameter->type == PARAMETER_CHOICE;
        for (size_t k = 0;
             choice ? parameter->choices[k] != NULL : k < COUNT_OF(parameter->corners); k++) {
            add_variation(planner, trial, i, choice ? (double)k : parameter->corners[k]);
        }
    }
}

/* A trial with many items and one with many frames, in which small indices and counters wrap. */
static void add_counter_trials(struct planner *planner, struct trial trial) {
    trial.n = MANY_ITEMS;
    add_duel(planner, &trial);
    trial.n = SIZE_FOR_MANY_FRAMES;
    planner->frames = MANY_FRAMES;
    add_duel(planner, &trial);
    planner->frames = 0;
}

/* The preset's sweeps of the trial's scenario. */
static bool add_sweeps(struct planner *planner, struct trial trial, struct failure *failure) {
    const struct workload *workload = trial.workload;
    const struct preset *preset = planner->plan->limits.preset;
    struct sizes sizes = default_sizes(preset, workload, &planner->plan->environment->topology);
    for (const struct preset_sweep *sweep = workload->sweeps;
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
static const struct preset_sweep *sweep_to_narrow(const struct planner *planner,
                                                  const char *scenario) {
    const struct preset_sweep *found = NULL;
    for (size_t i = 0; i < planner->workload->sweep_count; i++) {
        const struct preset_sweep *sweep = &planner->workload->sweeps[i];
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
        const struct preset_sweep *sweep = sweep_to_narrow(planner, trial->scenario->name);
        if (parameter_at(workload, index)->type == PARAMETER_CHOICE) {
            return FAIL(failure,
                        "%s is a choice and not a number, so it has no crossover to find; sweep it "
                        "with --set",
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
        if (!trial->recording && planner->selection->sizes.count == 0) {
            const struct environment *environment = planner->plan->environment;
            *sizes = (struct value_list){{(double)default_sizes(planner->plan->limits.preset,
                                                                workload, &environment->topology)
                                              .in_last_cache},
                                         1};
        }
    }
    qsort(values->values, values->count, sizeof *values->values, compare_doubles);
    add_combinations(planner, *trial, lists, 0, sizes);
    return values->count > 1 ||
           FAIL(failure, "--crossover needs a range to search in %s: add %s", workload->name,
                values == sizes ? "--n LOW,HIGH" : format_word("--set %s=LOW,HIGH", key).text);
}

/* --- Turns a selection into duels. */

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
    for (size_t i = 0; added_variant(i); i++) {
        picks |= names_contain(named, added_variant(i)->name);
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
                SAY(failure, " --trace");
            }
            for (size_t i = 0; i < planner->workload->scenario_count; i++) {
                struct trial other =
                    trial_make(planner->workload, &planner->workload->scenarios[i], 0, NULL);
                if (trial_uses(&other, parameter) && !other.scenario->edge_cases) {
                    SAY(failure, " %s", other.scenario->name);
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
