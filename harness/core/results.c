#include "results.h"

#include "concerns.h"
#include "conclusions.h"
#include "files.h"
#include "machine_json.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

static json_t *warnings_to_json(const struct rig *rig) {
    struct concerns concerns;
    find_concerns(rig, &concerns);
    json_t *warnings = json_array();
    for (const struct concern *concern = concerns.items; concern < concerns.items + concerns.count;
         concern++) {
        if (concern->serious) {
            json_array_append_new(warnings,
                                  json_sprintf("%s. Cure: %s.", concern->cause, concern->cure));
        }
    }
    return warnings;
}

json_t *results_start(const struct rig *rig, const struct plan *plan, const char *command,
                      const struct names *arguments) {
    char started[32];
    struct tm now;
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &now));
    json_t *selectors = json_array();
    for (size_t i = 0; i < arguments->count; i++) {
        json_array_append_new(selectors, text_or_null(arguments->items[i]));
    }
    json_t *results = json_pack("{sssisbss}", "format", RESULTS_FORMAT, "version", RESULTS_VERSION,
                                "complete", false, "started", started);
    put(results, "plan",
        json_pack("{sssssosIssso}", "command", command, "preset", rig->preset->name, "arguments",
                  selectors, "duels", (json_int_t)plan->count, "digest",
                  format_digest(plan->digest).text, "crossover", text_or_null(plan->narrowed)));
    put(results, "machine", machine_to_json(rig));
    put(results, "build", build_to_json());
    /* They are all about timing. */
    put(results, "warnings", text_equal(command, "analyze") ? json_array() : warnings_to_json(rig));
    put(results, "probe", json_null());
    put(results, "budget_ns", figure_or_null(rig->budget > 0 ? rig->budget * 1e9 : NAN));
    put(results, "duels", json_array());
    draw_conclusions(results);
    return results;
}

const char *entry_label(const json_t *entry) {
    return text_at(entry, *text_at(entry, "label") ? "label" : "variant");
}

json_t *entry_labelled(const json_t *duel, const char *label) {
    const json_t *entries = json_object_get(duel, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (text_equal(entry_label(json_array_get(entries, i)), label)) {
            return json_array_get(entries, i);
        }
    }
    return NULL;
}

const char *code_digest_of(const json_t *entry) {
    return text_at(json_object_get(entry, "source"), "digest");
}

bool entry_is_ok(const json_t *entry) {
    return text_equal(text_at(entry, "status"), "ok");
}

bool entry_was_timed(const json_t *entry) {
    return entry_is_ok(entry) && number_at(entry, "ns_per_frame") > 0;
}

bool entry_was_analyzed(const json_t *entry) {
    return json_is_object(json_object_get(entry, "cache"));
}

bool duel_was_timed(const json_t *duel) {
    return !json_is_null(json_object_get(duel, "clock"));
}

bool duel_was_analyzed(const json_t *duel) {
    return json_is_object(json_object_get(duel, "cache_model"));
}

/* What every reader relies on. Other fields may be absent or null. */
static bool is_duel(const json_t *duel) {
    const json_t *entries = json_object_get(duel, "entries");
    bool valid = *text_at(duel, "pattern") && *text_at(duel, "scenario") &&
                 number_at(json_object_get(duel, "params"), "n") >= 0 && json_is_array(entries);
    for (size_t i = 0; valid && i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        valid = *text_at(entry, "variant") && *text_at(entry, "status") &&
                (!entry_is_ok(entry) || entry_was_timed(entry) || entry_was_analyzed(entry));
    }
    return valid;
}

static bool check_structure(const json_t *results, const char *path, struct failure *failure) {
    if (!text_equal(text_at(results, "format"), RESULTS_FORMAT)) {
        return FAIL(failure, "%s is not a cacheduel results file", path);
    }
    double version = number_at(results, "version");
    if (version > RESULTS_VERSION) {
        return FAIL(failure,
                    "%s has format version %g, and this cacheduel reads up to %d; use a newer one",
                    path, version, RESULTS_VERSION);
    }
    const json_t *duels = json_object_get(results, "duels");
    if (version != RESULTS_VERSION || !json_is_array(duels)) {
        return FAIL(failure, "%s is damaged: it has no valid version or list of duels", path);
    }
    for (size_t i = 0; i < json_array_size(duels); i++) {
        if (!is_duel(json_array_get(duels, i))) {
            return FAIL(failure, "%s is damaged: duel %zu lacks a name, size, status or time", path,
                        i + 1);
        }
    }
    return true;
}

json_t *results_load(const char *path, struct failure *failure) {
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        describe_failure(failure, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    json_error_t error;
    json_t *results = json_loadf(stream, 0, &error);
    if (ferror(stream)) {
        describe_failure(failure, "cannot read %s: %s", path, strerror(errno));
    } else if (!results) {
        describe_failure(failure,
                         "%s is not a cacheduel results file, or is cut short: line %d: %s", path,
                         error.line, error.text);
    }
    fclose(stream);
    if (results && !check_structure(results, path, failure)) {
        json_decref(results);
        return NULL;
    }
    return results;
}

static bool agree_on(const json_t *a, const json_t *b, const char *section, const char *key) {
    return json_equal(json_object_get(json_object_get(a, section), key),
                      json_object_get(json_object_get(b, section), key));
}

const char *machine_difference(const json_t *a, const json_t *b) {
    static const char *const keys[] = {"cpu",    "architecture",     "logical_cpus",
                                       "caches", "pinned_core_kind", "kernel"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!agree_on(a, b, "machine", keys[i])) {
            return keys[i];
        }
    }
    return NULL;
}

bool results_share_origin(const json_t *old, const json_t *fresh, struct failure *failure) {
    const char *difference = machine_difference(old, fresh);
    if (difference) {
        return FAIL(failure, "it was measured on another machine: they differ in %s", difference);
    }
    return agree_on(old, fresh, "build", "digest") ||
           FAIL(failure, "it was measured by another build of cacheduel");
}

bool results_can_continue(const json_t *old, const json_t *fresh, struct failure *failure) {
    if (!results_share_origin(old, fresh, failure)) {
        return false;
    }
    const json_t *plan = json_object_get(fresh, "plan");
    bool overfull =
        !*text_at(plan, "crossover") &&
        (double)json_array_size(json_object_get(old, "duels")) > number_at(plan, "duels");
    if (!agree_on(old, fresh, "plan", "command") || !agree_on(old, fresh, "plan", "digest") ||
        overfull) {
        describe_failure(failure, "it holds another selection or trace: cacheduel %s",
                         text_at(json_object_get(old, "plan"), "command"));
        const json_t *arguments = json_object_get(json_object_get(old, "plan"), "arguments");
        for (size_t i = 0; i < json_array_size(arguments); i++) {
            const char *argument = json_string_value(json_array_get(arguments, i));
            text_append_argument(failure->message, sizeof failure->message,
                                 argument ? argument : "");
        }
        return false;
    }
    return true;
}

bool results_save(const json_t *results, const char *path, struct failure *failure) {
    char *text = json_dumps(results, JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (!text) {
        out_of_memory();
    }
    size_t length = strlen(text);
    text[length] = '\n'; /* in place of the terminator, which is no longer needed */
    bool saved = file_replace(path, text, length + 1, failure);
    free(text);
    return saved;
}
