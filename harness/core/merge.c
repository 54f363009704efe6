#include "merge.h"

#include "json_values.h"
#include "limit.h"
#include "results.h"

static bool is_same_trial(const json_t *a, const json_t *b) {
    static const char *const keys[] = {"pattern", "scenario", "params", "seed", "trace"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i]))) {
            return false;
        }
    }
    return true;
}

json_t *same_trial_in(const json_t *results, const json_t *duel) {
    const json_t *duels = json_object_get(results, "duels");
    for (size_t i = 0; i < json_array_size(duels); i++) {
        if (is_same_trial(json_array_get(duels, i), duel)) {
            return json_array_get(duels, i);
        }
    }
    return NULL;
}

json_t *entry_built_as(const json_t *duel, const char *variant, const char *isa) {
    const json_t *entries = json_object_get(duel, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        if (text_equal(text_at(entry, "variant"), variant) &&
            text_equal(text_at(entry, "isa"), isa)) {
            return entry;
        }
    }
    return NULL;
}

static json_t *counterpart_in(const json_t *duel, const json_t *entry) {
    json_t *other = entry_built_as(duel, text_at(entry, "variant"), text_at(entry, "isa"));
    return text_equal(code_digest_of(other), code_digest_of(entry)) ? other : NULL;
}

void adopt_analysis(json_t *duel, const json_t *analyzed) {
    const json_t *entries = json_object_get(duel, "entries");
    json_object_set(duel, "cache_model", json_object_get(analyzed, "cache_model"));
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        json_t *unmeasured = json_object_get(entry, "unmeasured");
        const json_t *source = counterpart_in(analyzed, entry);
        if (!source || !entry_is_ok(entry)) {
            continue;
        }
        if (entry_was_analyzed(source)) {
            json_object_set(entry, "cache", json_object_get(source, "cache"));
            json_object_del(unmeasured, "cache");
        } else if (!entry_is_ok(source) && !entry_was_analyzed(entry)) {
            json_object_set(unmeasured, "cache", json_object_get(source, "reason"));
        }
    }
}

/* Whether `duel` can take over the analysis of every entry of `analyzed`, and has none by another
 * model. */
static bool can_adopt(const json_t *duel, const json_t *analyzed) {
    const json_t *entries = json_object_get(analyzed, "entries");
    const json_t *model = json_object_get(duel, "cache_model");
    bool can =
        duel_was_analyzed(analyzed) && !duel_was_timed(analyzed) && is_same_trial(duel, analyzed) &&
        (!duel_was_analyzed(duel) || json_equal(model, json_object_get(analyzed, "cache_model")));
    for (size_t i = 0; can && i < json_array_size(entries); i++) {
        can = counterpart_in(duel, json_array_get(entries, i)) != NULL;
    }
    return can;
}

static void merge_duel(json_t *duels, json_t *duel) {
    for (size_t i = 0; i < json_array_size(duels); i++) {
        json_t *held = json_array_get(duels, i);
        if (can_adopt(held, duel)) {
            adopt_analysis(held, duel);
            return;
        }
        if (can_adopt(duel, held)) {
            adopt_analysis(duel, held);
            json_array_set(duels, i, duel);
            return;
        }
    }
    json_array_append(duels, duel);
}

static void merge_warnings(json_t *warnings, const json_t *others) {
    for (size_t i = 0; i < json_array_size(others); i++) {
        if (!is_among(json_array_get(others, i), warnings)) {
            json_array_append(warnings, json_array_get(others, i));
        }
    }
}

void merge_results(json_t *results, const json_t *other) {
    const json_t *duels = json_object_get(other, "duels");
    for (size_t i = 0; i < json_array_size(duels); i++) {
        merge_duel(json_object_get(results, "duels"), json_array_get(duels, i));
    }
    merge_warnings(json_object_get(results, "warnings"), json_object_get(other, "warnings"));
    if (json_is_object(json_object_get(other, "probe"))) {
        json_object_set(results, "probe", json_object_get(other, "probe"));
    }
    if (number_at(other, "budget_ns") > 0) {
        json_object_set(results, "budget_ns", json_object_get(other, "budget_ns"));
    }
    if (!json_is_true(json_object_get(other, "complete"))) {
        put(results, "complete", json_false());
    }
    add_limits(results);
}
