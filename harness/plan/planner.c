#include "plan/planner.h"

#include "common/digest.h"

bool is_quick_to_check(const struct trial *trial) {
    const size_t largest_scale = 100000;
    size_t largest_size = trial->workload->growth.largest_size;
    return trial_scale(trial) <= largest_scale && (!largest_size || trial->n <= largest_size);
}

void add_duel(struct planner *planner, const struct trial *trial) {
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
            digest = plugin_of(variant) ? digest_word(digest, plugin_of(variant)->library->digest)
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

void add_combinations(struct planner *planner, struct trial trial, const struct value_list *lists,
                      size_t parameter, const struct value_list *sizes) {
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
