#include "results/migration.h"

#include "base/storage.h"
#include "base/text.h"

/* Release 1.0.0 gave the kind of a reason, and that a duel was spoiled, in words only. These are
 * that release's words, and stay as they are when today's change. */
#define SPOILED_WARNING_START "noise: a core was shared"

static const struct {
    const char *start, *kind;
} reason_starts[] = {
    {"too slow", "too_slow"},  {"too big", "too_big"}, {"unverified", "unverified"},
    {"wrong answer", "wrong"}, {"crashed", "crashed"}, {"hung", "hung"},
};

/* Takes over `value`. */
static void set_if_absent(json_t *object, const char *key, json_t *value) {
    if (json_object_get(object, key)) {
        json_decref(value);
    } else {
        json_object_set_new(object, key, value);
    }
}

static bool starts_with(const json_t *text, const char *start) {
    return json_is_string(text) && text_starts_with(json_string_value(text), start);
}

static void migrate_entry(json_t *entry) {
    if (json_string_length(json_object_get(entry, "label")) == 0) {
        json_object_set(entry, "label", json_object_get(entry, "variant"));
    }
    for (size_t i = 0; i < COUNT_OF(reason_starts); i++) {
        if (starts_with(json_object_get(entry, "reason"), reason_starts[i].start)) {
            set_if_absent(entry, "reason_kind", json_string(reason_starts[i].kind));
        }
    }
}

static void migrate_duel(json_t *duel) {
    const json_t *warnings = json_object_get(duel, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        if (starts_with(json_array_get(warnings, i), SPOILED_WARNING_START)) {
            set_if_absent(duel, "spoiled", json_true());
        }
    }
    set_if_absent(duel, "clock", json_string("cpu"));
    const json_t *entries = json_object_get(duel, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        migrate_entry(json_array_get(entries, i));
    }
}

void migrate_results(json_t *results) {
    set_if_absent(json_object_get(results, "plan"), "command", json_string("run"));
    const json_t *duels = json_object_get(results, "duels");
    for (size_t i = 0; i < json_array_size(duels); i++) {
        migrate_duel(json_array_get(duels, i));
    }
}
