#include "results/merge.h"

bool results_share_origin(const struct results *old, const struct results *fresh,
                          struct failure *failure) {
    enum machine_difference difference = machine_difference(&old->machine, &fresh->machine);
    if (difference != SAME_MACHINE) {
        return FAIL(failure, "it was measured on another machine: they differ in %s",
                    machine_difference_name(difference));
    }
    return !text_differs(old->build.digest, fresh->build.digest) ||
           FAIL(failure, "it was measured by another build of cacheduel");
}

bool results_can_continue(const struct results *old, const struct results *fresh,
                          struct failure *failure) {
    if (!results_share_origin(old, fresh, failure)) {
        return false;
    }
    bool overfull = !fresh->plan.crossover && old->duels.count > fresh->plan.duels &&
                    !old->duels.items[fresh->plan.duels].narrows;
    if (text_equal(old->plan.command, fresh->plan.command) &&
        text_equal(old->plan.digest, fresh->plan.digest) && !overfull) {
        return true;
    }
    describe_failure(failure, "it holds another selection or trace: cacheduel %s",
                     text_or(old->plan.command, ""));
    FOR_EACH(argument, old->plan.arguments) {
        text_append_argument(failure->message, sizeof failure->message, *argument);
    }
    return false;
}

bool is_same_recording(const struct recording_summary *a, const struct recording_summary *b) {
    return !text_differs(a->name, b->name) && !text_differs(a->digest, b->digest);
}

bool have_same_caches(const struct cache_model *a, const struct cache_model *b) {
    bool same = a->levels.count == b->levels.count;
    for (size_t i = 0; same && i < a->levels.count; i++) {
        const struct modelled_cache *ours = &a->levels.items[i];
        const struct modelled_cache *theirs = &b->levels.items[i];
        same = ours->sets == theirs->sets && ours->ways == theirs->ways &&
               ours->line_bytes == theirs->line_bytes && ours->assumed == theirs->assumed;
    }
    return same;
}

bool is_same_model(const struct cache_model *a, const struct cache_model *b) {
    return have_same_caches(a, b) && a->tlb.entries == b->tlb.entries &&
           a->tlb.ways == b->tlb.ways && a->tlb.page_bytes == b->tlb.page_bytes &&
           a->tlb.assumed == b->tlb.assumed;
}

static bool is_same_trial(const struct duel_result *a, const struct duel_result *b) {
    return is_same_scenario(a, b) && a->seed == b->seed &&
           is_same_recording(&a->recording, &b->recording) &&
           settings_equal(&a->params, &b->params, NULL);
}

struct duel_result *same_trial_in(const struct results *results, const struct duel_result *duel) {
    FOR_EACH(other, results->duels) {
        if (is_same_trial(other, duel) && !other->narrows) {
            return other;
        }
    }
    return NULL;
}

struct entry_result *counterpart_in(const struct duel_result *duel,
                                    const struct entry_result *entry) {
    FOR_EACH(other, duel->entries) {
        if (text_equal(other->variant, entry->variant) && !text_differs(other->isa, entry->isa) &&
            !text_differs(other->toolchain, entry->toolchain) &&
            !text_differs(other->source.digest, entry->source.digest)) {
            return other;
        }
    }
    return NULL;
}

void adopt_analysis(struct duel_result *duel, const struct duel_result *analyzed) {
    duel->cache_model = analyzed->cache_model;
    FOR_EACH(entry, duel->entries) {
        const struct entry_result *source = counterpart_in(analyzed, entry);
        if (!source || !entry_is_ok(entry)) {
            continue;
        }
        if (entry_was_analyzed(source)) {
            entry->cache = source->cache;
            entry->least_accesses_per_frame = 0;
            entry->unmeasured.cache = NULL;
        } else if (!entry_is_ok(source) && !entry_was_analyzed(entry)) {
            entry->unmeasured.cache = source->reason;
            entry->least_accesses_per_frame = source->least_accesses_per_frame;
        }
    }
}

/* Whether `duel` can take over the analysis of every entry of `analyzed`, and has none by another
 * model. */
static bool can_adopt(const struct duel_result *duel, const struct duel_result *analyzed) {
    bool can = analyzed->cache_model && analyzed->clock == NOT_TIMED &&
               is_same_trial(duel, analyzed) &&
               (!duel->cache_model || is_same_model(duel->cache_model, analyzed->cache_model));
    FOR_EACH(entry, analyzed->entries) {
        can = can && counterpart_in(duel, entry);
    }
    return can;
}

static void merge_duel(struct results *results, struct duel_result *duel) {
    FOR_EACH(held, results->duels) {
        if (can_adopt(held, duel)) {
            adopt_analysis(held, duel);
            return;
        }
        if (can_adopt(duel, held)) {
            adopt_analysis(duel, held);
            *held = *duel;
            return;
        }
    }
    *LIST_APPEND(&results->arena, results->duels) = *duel;
}

void merge_results(struct results *results, struct results *other) {
    FOR_EACH(duel, other->duels) {
        merge_duel(results, duel);
    }
    FOR_EACH(warning, other->warnings) {
        add_if_new(&results->arena, &results->warnings, *warning);
    }
    results->probe = other->probe ? other->probe : results->probe;
    results->budget_ns = other->budget_ns > 0 ? other->budget_ns : results->budget_ns;
    results->complete &= other->complete;
    arena_adopt(&results->arena, &other->arena);
    results_free(other);
}
