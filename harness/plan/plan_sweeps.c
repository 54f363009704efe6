#include "plan/plan_sweeps.h"

#include "stats/statistics.h"

#include <stdlib.h>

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

void add_corners(struct planner *planner, struct trial trial) {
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

void add_counter_trials(struct planner *planner, struct trial trial) {
    trial.n = MANY_ITEMS;
    add_duel(planner, &trial);
    trial.n = SIZE_FOR_MANY_FRAMES;
    planner->frames = MANY_FRAMES;
    add_duel(planner, &trial);
    planner->frames = 0;
}

bool add_sweeps(struct planner *planner, struct trial trial, struct failure *failure) {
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

const struct preset_sweep *sweep_to_narrow(const struct planner *planner, const char *scenario) {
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

bool add_coarse_sweep(struct planner *planner, const struct trial *trial, struct value_list *sizes,
                      struct failure *failure) {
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
