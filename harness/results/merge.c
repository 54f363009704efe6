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
        SAY_ARGUMENT(failure, *argument);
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

uint64_t scenario_key(const struct duel_result *duel) {
    return digest_text(digest_text(0, duel->pattern), duel->scenario);
}

uint64_t setting_key(const struct setting *setting) {
    return digest_text(digest_text(0, setting->name), format_setting(setting->value).text);
}

/* Of all its input but the parameters. */
static uint64_t input_key(const struct duel_result *duel) {
    uint64_t key = digest_word(scenario_key(duel), duel->seed);
    key = digest_text(key, text_or(duel->recording.name, ""));
    return digest_text(key, text_or(duel->recording.digest, ""));
}

uint64_t trial_key(const struct duel_result *duel) {
    uint64_t key = input_key(duel);
    FOR_EACH(setting, duel->params) {
        key += setting_key(setting); /* a sum, so that their order does not matter */
    }
    return key;
}

uint64_t setup_key(const struct duel_result *duel) {
    uint64_t key = input_key(duel);
    FOR_EACH(entry, duel->entries) {
        key = digest_text(digest_text(key, entry->label), text_or(entry->isa, ""));
        key = digest_text(key, text_or(entry->source.digest, ""));
    }
    return key;
}

struct hash_map index_trials(const struct results *results) {
    struct hash_map trials = {0};
    FOR_EACH(duel, results->duels) {
        if (!duel->narrows && !same_trial_in(&trials, duel)) {
            map_put(&trials, trial_key(duel), duel);
        }
    }
    return trials;
}

struct duel_result *same_trial_in(const struct hash_map *trials, const struct duel_result *duel) {
    return map_find(trials, trial_key(duel));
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

void forget_analysis_for_summary(struct duel_result *duel) {
    if (!duel->analyzed_for_summary) {
        return;
    }
    duel->analyzed_for_summary = false;
    duel->cache_model = NULL;
    FOR_EACH(entry, duel->entries) {
        if (entry->cache) {
            entry->unmeasured.cache = entry->unmeasured.limit = "it was not simulated";
        }
        entry->cache = NULL;
        entry->limit = NULL;
        entry->least_accesses_per_frame = 0;
    }
}

bool has_whole_analysis(const struct duel_result *duel) {
    return duel->cache_model && !duel->analyzed_for_summary;
}

void adopt_analysis(struct duel_result *duel, const struct duel_result *analyzed) {
    forget_analysis_for_summary(duel);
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

/* Whether `duel` can take over the analysis of every entry of `analyzed`, which is of the same
 * trial, and has none by another model. */
static bool can_adopt(const struct duel_result *duel, const struct duel_result *analyzed) {
    bool can =
        analyzed->cache_model && analyzed->clock == NOT_TIMED &&
        (!has_whole_analysis(duel) || is_same_model(duel->cache_model, analyzed->cache_model));
    FOR_EACH(entry, analyzed->entries) {
        can = can && counterpart_in(duel, entry);
    }
    return can;
}

static bool is_timed(const struct duel_result *duel) {
    return !duel->narrows && count_timed_entries(duel) > 0;
}

static uint64_t headline_key(const struct duel_result *duel, enum merging merging) {
    return merging == MERGE_PATTERNS ? digest_text(0, duel->pattern) : scenario_key(duel);
}

bool timings_clash(const struct results *results, const struct results *other,
                   enum merging merging) {
    struct hash_map keys = {0};
    FOR_EACH(duel, results->duels) {
        if (is_timed(duel)) {
            map_put(&keys, headline_key(duel, merging), duel);
            map_put(&keys, setup_key(duel), duel);
            map_put(&keys, trial_key(duel), duel);
        }
    }
    bool clash = false;
    FOR_EACH(duel, other->duels) {
        bool extends_a_sweep = merging == MERGE_SWEEPS && map_find(&keys, setup_key(duel)) &&
                               !map_find(&keys, trial_key(duel));
        clash |= is_timed(duel) && map_find(&keys, headline_key(duel, merging)) && !extends_a_sweep;
    }
    map_free(&keys);
    return clash;
}

bool completes_a_duel(const struct results *results, const struct results *other) {
    struct hash_map trials = index_trials(results);
    bool completes = false;
    FOR_EACH(duel, other->duels) {
        const struct duel_result *held = same_trial_in(&trials, duel);
        completes |=
            held && (can_adopt(duel, held) || (can_adopt(held, duel) && !has_whole_analysis(held)));
    }
    map_free(&trials);
    return completes;
}

/* False if it is a duel of its own. */
static bool join_duel(struct duel_result *held, struct duel_result *duel) {
    if (held && can_adopt(held, duel)) {
        adopt_analysis(held, duel);
        return true;
    }
    if (held && can_adopt(duel, held)) {
        adopt_analysis(duel, held);
        *held = *duel;
        return true;
    }
    return false;
}

void merge_results(struct results *results, struct results *other) {
    struct hash_map trials = index_trials(results);
    size_t apart = 0;
    FOR_EACH(duel, other->duels) {
        if (duel->narrows || !join_duel(same_trial_in(&trials, duel), duel)) {
            other->duels.items[apart++] = *duel;
        }
    }
    map_free(&trials);
    for (size_t i = 0; i < apart; i++) {
        *LIST_APPEND(&results->arena, results->duels) = other->duels.items[i];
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
