#include "compare_warnings.h"

#include "merge.h"
#include "results.h"

static void warn_of_file(const char *name, const json_t *results) {
    if (!json_is_true(json_object_get(results, "complete"))) {
        fprintf(stderr, "Warning: %s is unfinished.\n", name);
    }
    if (json_is_false(json_object_get(json_object_get(results, "build"), "fit_for_timing"))) {
        fprintf(stderr, "Warning: %s is from a debug or sanitizer build.\n", name);
    }
}

static void warn_of_field(const json_t *old, const json_t *fresh, const char *section,
                          const char *key) {
    const char *before = text_at(json_object_get(old, section), key);
    const char *after = text_at(json_object_get(fresh, section), key);
    if (*before && *after && !text_equal(before, after)) {
        fprintf(stderr, "Warning: the runs differ in %s: %s, then %s.\n", key, before, after);
    }
}

/* The names of all that keeps two duels of one scenario apart. */
static json_t *differences_between(const json_t *a, const json_t *b) {
    json_t *names = json_object();
    json_t *all = json_copy(json_object_get(a, "params"));
    json_object_update(all, json_object_get(b, "params"));
    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at)) {
        const char *key = json_object_iter_key(at);
        if (!json_equal(json_object_get(json_object_get(a, "params"), key),
                        json_object_get(json_object_get(b, "params"), key))) {
            put(names, key, json_true());
        }
    }
    json_decref(all);
    static const char *const keys[] = {"seed", "trace"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i]))) {
            put(names, keys[i], json_true());
        }
    }
    return names;
}

/* Adds what keeps `duel` from its nearest relative among `others`. */
static void add_differences(json_t *names, const json_t *duel, const json_t *others) {
    json_t *fewest = NULL;
    for (size_t i = 0; i < json_array_size(others); i++) {
        const json_t *other = json_array_get(others, i);
        if (text_equal(text_at(duel, "pattern"), text_at(other, "pattern")) &&
            text_equal(text_at(duel, "scenario"), text_at(other, "scenario"))) {
            json_t *found = differences_between(duel, other);
            bool nearer = !fewest || json_object_size(found) < json_object_size(fewest);
            json_decref(nearer ? fewest : found);
            fewest = nearer ? found : fewest;
        }
    }
    json_object_update(names, fewest);
    json_decref(fewest);
}

static void warn_of_parameters(const json_t *old, const json_t *fresh) {
    const json_t *files[] = {old, fresh};
    json_t *names = json_object();
    for (size_t side = 0; side < 2; side++) {
        const json_t *duels = json_object_get(files[side], "duels");
        for (size_t i = 0; i < json_array_size(duels); i++) {
            if (!same_trial_in(files[!side], json_array_get(duels, i))) {
                add_differences(names, json_array_get(duels, i),
                                json_object_get(files[!side], "duels"));
            }
        }
    }
    const char *lead = "Warning: duels whose parameters differ are not compared. They differ in ";
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at)) {
        fprintf(stderr, "%s%s%s", lead, json_object_iter_key(at),
                json_object_iter_next(names, at) ? "" : ".\n");
        lead = ", ";
    }
    json_decref(names);
}

void warn_of_differences(const json_t *old, const json_t *fresh) {
    const char *difference = machine_difference(old, fresh);
    if (difference) {
        fprintf(stderr, "Warning: the machines differ in %s, so a change may be theirs.\n",
                difference);
    }
    warn_of_field(old, fresh, "machine", "isa");
    warn_of_field(old, fresh, "machine", "governor");
    warn_of_field(old, fresh, "machine", "huge_pages");
    warn_of_field(old, fresh, "plan", "preset");
    warn_of_parameters(old, fresh);
    warn_of_file("OLD", old);
    warn_of_file("NEW", fresh);
}
