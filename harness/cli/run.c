/* cacheduel run: verifies, times, prints tables and writes results. */
#include "duel_json.h"
#include "files.h"
#include "progress.h"
#include "referee.h"
#include "results.h"
#include "session.h"
#include "stopwatch.h"
#include "table.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#define DEFAULT_FOLDER "results/local"

#define SELECTORS                                                                                  \
    (INPUT_OPTIONS | MACHINE_OPTIONS | ONLY(OPTION_BASELINE) | ONLY(OPTION_FRAME_LIMIT))
/* A results file keeps no folder, so --resume needs these again. */
#define FILE_SELECTORS (ONLY(OPTION_TRACE) | ONLY(OPTION_TOPOLOGY))

struct run {
    char path[PATH_MAX];
    json_t *results;
    struct session session;
};

static bool has_selectors(const struct options *options) {
    struct names spelled = options_spell(options, SELECTORS & ~FILE_SELECTORS, false);
    free(spelled.items);
    return spelled.count > 0;
}

/* Takes the selectors from the file, for a bare --resume. */
static bool recall_selectors(struct options *options, const json_t *results,
                             struct failure *failure) {
    const json_t *saved = json_object_get(json_object_get(results, "plan"), "arguments");
    size_t count = json_array_size(saved);
    const char **arguments = must_allocate(count, sizeof *arguments);
    size_t kept = 0;
    bool complete = true;
    for (size_t i = 0; complete && i < count; i++) {
        const char *argument = json_string_value(json_array_get(saved, i));
        bool trace = text_equal(argument, "--trace");
        if (trace || text_equal(argument, "--topology")) {
            const char *name = json_string_value(json_array_get(saved, ++i));
            complete = option_value(options, trace ? OPTION_TRACE : OPTION_TOPOLOGY) ||
                       FAIL(failure, "to resume, give %s again, with the path of %s", argument,
                            name ? name : "its file");
        } else if (argument) {
            arguments[kept++] = argument;
        }
    }
    complete = complete && options_parse(options, arguments, kept, SELECTORS, failure);
    free(arguments);
    return complete;
}

static bool load_earlier_part(struct run *run, struct options *options, struct failure *failure) {
    if (!*run->path && !newest_file(DEFAULT_FOLDER "/run-*.json", run->path, sizeof run->path)) {
        return FAIL(failure,
                    "there is no run to resume in " DEFAULT_FOLDER "; name its file with -o");
    }
    /* A run that was killed before it wrote anything just starts again. */
    if (file_kind_of(run->path) != FILE_WITH_CONTENT && has_selectors(options)) {
        return true;
    }
    run->results = results_load(run->path, failure);
    return run->results &&
           (has_selectors(options) || recall_selectors(options, run->results, failure));
}

static bool choose_default_path(struct run *run, struct failure *failure) {
    char stamp[32];
    struct tm now;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    snprintf(run->path, sizeof run->path, DEFAULT_FOLDER "/run-%s.json", stamp);
    for (unsigned copy = 2; file_kind_of(run->path) != FILE_ABSENT; copy++) {
        snprintf(run->path, sizeof run->path, DEFAULT_FOLDER "/run-%s-%u.json", stamp, copy);
    }
    return make_folders(DEFAULT_FOLDER, failure) ||
           FAIL(failure, "%s; name another file with -o", failure->message);
}

static bool check_destination(struct run *run, struct failure *failure) {
    if ((!*run->path && !choose_default_path(run, failure)) ||
        !file_can_replace(run->path, failure)) {
        return false;
    }
    if (!run->results && file_kind_of(run->path) == FILE_WITH_CONTENT) {
        json_t *old = results_load(run->path, failure);
        json_decref(old);
        return old || FAIL(failure, "refusing to overwrite it: %s", failure->message);
    }
    return true;
}

static bool set_up(struct run *run, struct options *options, struct failure *failure) {
    if (option_value(options, OPTION_OUTPUT)) {
        snprintf(run->path, sizeof run->path, "%s", option_value(options, OPTION_OUTPUT));
    }
    if ((option_value(options, OPTION_RESUME) && !load_earlier_part(run, options, failure)) ||
        !session_open(&run->session, options, FOR_TIMING, failure) ||
        !check_destination(run, failure)) {
        return false;
    }
    rig_probe(&run->session.rig);
    struct names arguments = options_spell(options, SELECTORS, false);
    json_t *fresh = results_start(&run->session.rig, &run->session.plan, &arguments);
    free(arguments.items);
    if (!run->results) {
        run->results = fresh;
        return true;
    }
    bool continues = results_can_continue(run->results, fresh, failure);
    json_decref(fresh);
    return continues || FAIL(failure, "cannot resume %s: %s", run->path, failure->message);
}

static size_t count_failed_entries(const json_t *duels) {
    size_t failed = 0;
    for (size_t d = 0; d < json_array_size(duels); d++) {
        const json_t *entries = json_object_get(json_array_get(duels, d), "entries");
        for (size_t e = 0; e < json_array_size(entries); e++) {
            failed += text_equal(text_at(json_array_get(entries, e), "status"), "failed");
        }
    }
    return failed;
}

static void explain_how_to_resume(const struct run *run, const struct options *options,
                                  struct failure *failure) {
    describe_failure(failure, "%s after %zu of %zu duels. To finish: cacheduel run",
                     failure->message, json_array_size(json_object_get(run->results, "duels")),
                     run->session.plan.count);
    struct names files = options_spell(options, FILE_SELECTORS, true);
    for (size_t i = options->operands.count; i < files.count; i++) {
        text_append_argument(failure->message, MESSAGE_SIZE, files.items[i]);
    }
    free(files.items);
    text_append(failure->message, MESSAGE_SIZE, " --resume -o");
    text_append_argument(failure->message, MESSAGE_SIZE, run->path);
}

static bool race_remaining(struct run *run, struct failure *failure) {
    const struct rig *rig = &run->session.rig;
    const struct plan *plan = &run->session.plan;
    json_t *duels = json_object_get(run->results, "duels");
    double seconds =
        fmin(rig->preset->spare_seconds / (double)plan->count, rig->preset->most_duel_seconds);
    struct referee referee = {.rig = rig};
    struct progress progress = progress_start(plan, json_array_size(duels));
    bool going = true;
    for (size_t i = json_array_size(duels); going && i < plan->count; i++) {
        const struct fixture *fixture = plan_at(plan, i);
        struct duel *duel =
            duel_create(rig, &fixture->trial, &fixture->variants, fixture->baseline);
        progress_show(&progress, i);
        going = referee_race(&referee, duel, seconds, failure);
        progress_clear(&progress);
        if (going) {
            json_array_append_new(duels, duel_to_json(duel, rig));
            put(run->results, "complete", json_boolean(i + 1 == plan->count));
            going = results_save(run->results, run->path, failure);
            print_table(json_array_get(duels, i));
            fflush(stdout);
            if (!going) {
                json_array_remove(duels, i);
            }
        }
        free(duel);
    }
    referee_free(&referee);
    return going;
}

static enum exit_status race(struct run *run, const struct options *options,
                             struct failure *failure) {
    const json_t *warnings = json_object_get(run->results, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *warning = json_string_value(json_array_get(warnings, i));
        fprintf(stderr, "Warning: %s\n", warning ? warning : "");
    }
    if (!stopwatch_start_up()) {
        describe_failure(failure, "Google Benchmark does not run; unset any BENCHMARK_* variables");
        return EXIT_FAULT;
    }
    if (!results_save(run->results, run->path, failure)) {
        return EXIT_FAULT;
    }
    if (!race_remaining(run, failure)) {
        explain_how_to_resume(run, options, failure);
        return status_when_aborted();
    }
    fprintf(stderr, "Results: %s\n", run->path);
    size_t failed = count_failed_entries(json_object_get(run->results, "duels"));
    describe_failure(failure, "%zu %s failed", failed, failed == 1 ? "entry" : "entries");
    return failed ? EXIT_FAULT : EXIT_DONE;
}

static enum exit_status run_duels(struct options *options, struct failure *failure) {
    struct run run = {0};
    enum exit_status status = EXIT_USAGE;
    if (set_up(&run, options, failure)) {
        catch_interrupts();
        status = race(&run, options, failure);
    }
    json_decref(run.results);
    session_close(&run.session);
    return status;
}

const struct command run_command = {"run", "[PATTERN...] [OPTION...]",
                                    "Verify and time variants, print ranked tables, write results",
                                    SELECTORS | ONLY(OPTION_OUTPUT) | ONLY(OPTION_RESUME),
                                    run_duels};
