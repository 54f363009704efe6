#include "journal.h"

#include "conclusions.h"
#include "files.h"

#include <stdlib.h>
#include <time.h>

#define DEFAULT_FOLDER "results/local"

/* A results file keeps no folder, so these have to be given again. */
#define FILE_SELECTORS                                                                             \
    (ONLY(OPTION_TRACE) | ONLY(OPTION_TOPOLOGY) | ONLY(OPTION_ADD) | ONLY(OPTION_CFLAGS))

static bool has_selectors(const struct options *options) {
    struct names spelled = options_spell(
        options, SELECTORS & ~(FILE_SELECTORS | ONLY(OPTION_COLUMNS) | ONLY(OPTION_TLB)), false);
    free(spelled.items);
    return spelled.count > 0;
}

static bool parse_saved_selectors(struct options *options, const json_t *results,
                                  struct failure *failure) {
    const json_t *saved = json_object_get(json_object_get(results, "plan"), "arguments");
    const char **arguments = must_allocate(json_array_size(saved), sizeof *arguments);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(saved); i++) {
        arguments[count] = json_string_value(json_array_get(saved, i));
        count += arguments[count] != NULL;
    }
    bool parsed = options_parse(options, arguments, count, SELECTORS, failure);
    free(arguments);
    return parsed;
}

static bool find_newest(struct journal *journal, struct failure *failure) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, DEFAULT_FOLDER "/%s-*.json", journal->command);
    return newest_file(pattern, journal->path, sizeof journal->path) ||
           FAIL(failure, "there is no run to resume in " DEFAULT_FOLDER "; name its file with -o");
}

bool journal_load(struct journal *journal, const struct options *options, struct failure *failure) {
    const char *into = option_value(options, OPTION_INTO);
    const char *output = option_value(options, OPTION_OUTPUT);
    bool resuming = option_value(options, OPTION_RESUME);
    if (into && (output || resuming)) {
        return FAIL(failure, "--into names the file, so it goes with neither -o nor --resume");
    }
    journal->adding = into != NULL;
    if (into || output) {
        snprintf(journal->path, sizeof journal->path, "%s", into ? into : output);
    }
    if (resuming && !output && !find_newest(journal, failure)) {
        return false;
    }
    /* A run that was killed before it wrote anything just starts again. */
    if (!into && (!resuming ||
                  (file_kind_of(journal->path) != FILE_WITH_CONTENT && has_selectors(options)))) {
        return true;
    }
    journal->results = results_load(journal->path, failure);
    return journal->results != NULL;
}

bool journal_recall(const struct journal *journal, struct options *options, unsigned wanted,
                    struct failure *failure) {
    if (!journal->results || (!journal->adding && has_selectors(options))) {
        return true;
    }
    struct options saved = {0};
    bool complete = parse_saved_selectors(&saved, journal->results, failure);
    if (has_selectors(options)) {
        wanted &= MACHINE_OPTIONS;
    }
    for (enum option option = 0; complete && option < OPTION_COUNT; option++) {
        const char *name = option_value(&saved, option);
        if (name && (wanted & FILE_SELECTORS & ONLY(option)) && !option_value(options, option)) {
            complete = FAIL(failure, "give %s again%s%s", option_flag(option),
                            option == OPTION_CFLAGS ? "" : ", with the path of ",
                            option == OPTION_CFLAGS ? "" : name);
        }
    }
    options_inherit(options, &saved, wanted, wanted & INPUT_OPTIONS);
    options_free(&saved);
    return complete;
}

static bool choose_default_path(struct journal *journal, struct failure *failure) {
    char stamp[32];
    struct tm now;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    snprintf(journal->path, sizeof journal->path, DEFAULT_FOLDER "/%s-%s.json", journal->command,
             stamp);
    for (unsigned copy = 2; file_kind_of(journal->path) != FILE_ABSENT; copy++) {
        snprintf(journal->path, sizeof journal->path, DEFAULT_FOLDER "/%s-%s-%u.json",
                 journal->command, stamp, copy);
    }
    return make_folders(DEFAULT_FOLDER, failure) ||
           FAIL(failure, "%s; name another file with -o", failure->message);
}

static bool check_destination(struct journal *journal, struct failure *failure) {
    if ((!*journal->path && !choose_default_path(journal, failure)) ||
        !file_can_replace(journal->path, failure)) {
        return false;
    }
    if (!journal->results && file_kind_of(journal->path) == FILE_WITH_CONTENT) {
        json_t *old = results_load(journal->path, failure);
        json_decref(old);
        return old || FAIL(failure, "refusing to overwrite it: %s", failure->message);
    }
    return true;
}

bool journal_begin(struct journal *journal, const struct options *options, struct rig *rig,
                   const struct plan *plan, struct failure *failure) {
    if (!check_destination(journal, failure)) {
        return false;
    }
    rig_probe(rig);
    struct names arguments = options_spell(options, SELECTORS, false);
    json_t *fresh = results_start(rig, plan, journal->command, &arguments);
    free(arguments.items);
    if (!journal->results) {
        journal->results = fresh;
        return true;
    }
    bool fits = (journal->adding ? results_share_origin : results_can_continue)(journal->results,
                                                                                fresh, failure);
    json_decref(fresh);
    return fits || FAIL(failure, "cannot %s %s: %s", journal->adding ? "add to" : "resume",
                        journal->path, failure->message);
}

bool journal_append(struct journal *journal, json_t *duel, const struct plan *plan,
                    struct failure *failure) {
    json_t *duels = json_object_get(journal->results, "duels");
    json_array_append_new(duels, duel);
    put(journal->results, "complete",
        json_boolean(json_array_size(duels) == plan->count && !plan->narrowed));
    draw_conclusions(journal->results);
    bool saved = results_save(journal->results, journal->path, failure);
    if (!saved) {
        json_array_remove(duels, json_array_size(duels) - 1);
    }
    return saved;
}

void journal_print_warnings(const struct journal *journal) {
    const json_t *warnings = json_object_get(journal->results, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *warning = json_string_value(json_array_get(warnings, i));
        fprintf(stderr, "Warning: %s\n", warning ? warning : "");
    }
}

enum exit_status journal_break_off(const struct journal *journal, const struct options *options,
                                   const struct plan *plan, struct failure *failure) {
    if (journal->adding) {
        text_append(failure->message, MESSAGE_SIZE, ". The same command goes on from there");
        return status_when_aborted();
    }
    describe_failure(failure, "%s after %zu of %zu duels. To finish: cacheduel %s",
                     failure->message, journal_duels(journal),
                     size_max(plan->count, journal_duels(journal) + (plan->narrowed != NULL)),
                     journal->command);
    struct names files = options_spell(options, FILE_SELECTORS, true);
    for (size_t i = options->operands.count; i < files.count; i++) {
        text_append_argument(failure->message, MESSAGE_SIZE, files.items[i]);
    }
    free(files.items);
    text_append(failure->message, MESSAGE_SIZE, " --resume -o");
    text_append_argument(failure->message, MESSAGE_SIZE, journal->path);
    return status_when_aborted();
}

enum exit_status journal_conclude(const struct journal *journal, size_t failed,
                                  struct failure *failure) {
    fprintf(stderr, "Results: %s\n", journal->path);
    describe_failure(failure, "%zu %s failed", failed, failed == 1 ? "entry" : "entries");
    return failed ? EXIT_FAULT : EXIT_DONE;
}

size_t count_failed_entries(const json_t *duels) {
    size_t failed = 0;
    for (size_t d = 0; d < json_array_size(duels); d++) {
        const json_t *entries = json_object_get(json_array_get(duels, d), "entries");
        for (size_t e = 0; e < json_array_size(entries); e++) {
            failed += text_equal(text_at(json_array_get(entries, e), "status"), "failed");
        }
    }
    return failed;
}
