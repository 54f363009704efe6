#include "cli/checkpoint.h"

#include "base/os/streams.h"
#include "base/text.h"
#include "layout/recommendation.h"
#include "race/judge/conclusions.h"
#include "race/machine/diagnostics.h"
#include "race/machine/environment.h"
#include "results/format.h"
#include "results/merge.h"
#include "results/reader.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void wait_for_other_writer(struct destination *destination) {
    const char *path = destination->path.text;
    if (!file_lock_take(&destination->lock, path, false)) {
        fprintf(stderr, "Waiting for another cacheduel, which is writing %s\n", path);
        file_lock_take(&destination->lock, path, true);
    }
}

/* Loads the file, to write it again. This and destination_open wait for any other writer. */
static bool destination_load(struct destination *destination, struct results *results,
                             struct failure *failure) {
    const char *path = destination->path.text;
    wait_for_other_writer(destination);
    return results_load(results, path, failure) && file_can_replace(path, failure);
}

static bool choose_default_path(struct destination *destination, const char *command,
                                struct failure *failure) {
    if (!make_folders(DEFAULT_FOLDER, failure)) {
        return FAIL(failure, "%s; name another file with -o", failure->text);
    }
    char *path = destination->path.text;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    snprintf(path, PATH_SIZE, DEFAULT_FOLDER "/%s-%s.json", command, stamp);
    for (unsigned copy = 2;
         file_kind_of(path) != FILE_ABSENT || !file_lock_take(&destination->lock, path, false);
         copy++) {
        snprintf(path, PATH_SIZE, DEFAULT_FOLDER "/%s-%s-%u.json", command, stamp, copy);
    }
    return true;
}

bool name_new_results(const char *command, struct path *path, struct failure *failure) {
    struct destination destination = {0};
    bool is_named = choose_default_path(&destination, command, failure);
    file_lock_release(&destination.lock);
    *path = destination.path;
    return is_named;
}

bool find_latest_results(const char *command, struct path *path) {
    return newest_file(DEFAULT_FOLDER, format_word("%s-", command).text, ".json", path);
}

static bool make_folder_of(const char *path, struct failure *failure) {
    struct path folder = {{0}};
    SAY(&folder, "%.*s", (int)(path_basename(path) - path), path);
    if (!*path_basename(path)) {
        return FAIL(failure, "cannot write %s: it names a folder, and not a file in it", path);
    }
    if (text_starts_with(path, "~/") && file_kind_of("~") == FILE_ABSENT) {
        return FAIL(failure, "cannot write %s: the shell did not expand the ~; write $HOME", path);
    }
    return make_folders(folder.text, failure);
}

/* For results that start afresh. Makes the file's folder, and changes nothing else yet. */
static bool destination_open(struct destination *destination, const char *command,
                             struct failure *failure) {
    const char *path = destination->path.text;
    if (text_equal(path, "-")) {
        destination->standard_output = set_standard_output_aside();
        return destination->standard_output ||
               FAIL(failure, "cannot write to standard output: %s", strerror(errno));
    }
    if (!check_results_name(path, failure) ||
        !(*path ? make_folder_of(path, failure)
                : choose_default_path(destination, command, failure)) ||
        !file_can_replace(path, failure)) {
        return false;
    }
    wait_for_other_writer(destination);
    if (file_kind_of(path) != FILE_WITH_CONTENT) {
        return true;
    }
    struct results old;
    bool holds_results = results_load(&old, path, failure);
    destination->needs_backup = old.duels.count > 0 || old.probe || old.profile;
    results_free(&old);
    return holds_results || FAIL(failure, "refusing to overwrite it: %s", failure->text);
}

static void tell_of_backup(const struct destination *destination) {
    fprintf(stderr, "The earlier results in %s are kept as %s\n", destination->path.text,
            destination->backup.text);
}

static bool destination_save(struct destination *destination, const struct results *results,
                             struct failure *failure) {
    results_appender_close(&destination->appender);
    if (destination->needs_backup) {
        struct path backup;
        if (!file_back_up(destination->path.text, &backup, failure)) {
            return false;
        }
        destination->needs_backup = false;
        destination->backup = backup;
        tell_of_backup(destination);
    }
    return destination->standard_output || results_save(results, destination->path.text, failure);
}

/* For results that have only gained duels. */
static bool destination_append(struct destination *destination, const struct results *results,
                               struct failure *failure) {
    assert(!destination->needs_backup);
    if (destination->standard_output ||
        results_append(&destination->appender, results, destination->path.text, failure)) {
        return true;
    }
    results_appender_close(&destination->appender);
    return false;
}

/* When the command ends: standard output gets the results, and the user is told of any backup. */
static bool destination_finish(struct destination *destination, const struct results *results,
                               struct failure *failure) {
    /* Again, since the first time has scrolled away. */
    if (*destination->backup.text && results->duels.count > 1) {
        tell_of_backup(destination);
    }
    return !destination->standard_output || results_print(results, destination->standard_output) ||
           FAIL(failure, "cannot write to standard output: %s", strerror(errno));
}

const char *destination_name(const struct destination *destination) {
    return destination->standard_output ? "FILE" : destination->path.text;
}

static void destination_close(struct destination *destination) {
    results_appender_close(&destination->appender);
    file_lock_release(&destination->lock);
    if (destination->standard_output) {
        fclose(destination->standard_output);
    }
}

bool checkpoint_load(struct checkpoint *checkpoint, struct options *options,
                     struct session *session, option_set wanted, struct failure *failure) {
    char *path = checkpoint->destination.path.text;
    const char *into = option_value(options, OPTION_INTO);
    const char *output = option_value(options, OPTION_OUTPUT);
    bool resuming = option_value(options, OPTION_RESUME);
    if (into && (output || resuming)) {
        return FAIL(failure,
                    "--into names the results file, so it cannot be used with -o or --resume");
    }
    checkpoint->adding = into != NULL;
    snprintf(path, PATH_SIZE, "%s", text_or(into, text_or(output, "")));
    if ((into || resuming) && text_equal(path, "-")) {
        return FAIL(failure, "%s needs a file, which it reads and writes again",
                    into ? "--into" : "--resume");
    }
    if (resuming && !output &&
        !find_latest_results(checkpoint->command, &checkpoint->destination.path)) {
        return FAIL(failure,
                    "there is no run to resume in " DEFAULT_FOLDER "; name its file with -o");
    }
    /* A run that was killed before it wrote anything just starts again. */
    if (!into &&
        (!resuming || (file_kind_of(path) != FILE_WITH_CONTENT && has_selectors(options)))) {
        return true;
    }
    checkpoint->was_loaded =
        destination_load(&checkpoint->destination, &checkpoint->results, failure);
    session->earlier = &checkpoint->results.machine;
    return checkpoint->was_loaded &&
           ((resuming && has_selectors(options)) ||
            recall_selectors(options, &checkpoint->results.plan.arguments, wanted, failure));
}

static void add_machine_warnings(struct results *results, const struct plan *plan,
                                 bool runs_commands) {
    const struct preset *preset = plan->limits.preset;
    warning_list warnings = find_diagnostics(plan->environment, preset->name,
                                             preset->largest_working_set, &results->arena);
    FOR_EACH(warning, warnings) {
        if (runs_commands ? warning->code == WARNING_BUSY_MACHINE : warning_is_serious(warning)) {
            *LIST_APPEND(&results->arena, results->warnings) =
                arena_text(&results->arena, warning_message(warning).text);
        }
    }
}

/* With no duels yet. */
static struct results start_results(const struct checkpoint *checkpoint,
                                    const struct options *options, const struct plan *plan) {
    const char *command = checkpoint->command;
    struct results results = {
        .format = RESULTS_FORMAT, .version = RESULTS_VERSION, .budget_ns = NAN};
    struct arena *arena = &results.arena;
    char started[32];
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime(&(time_t){time(NULL)}));
    results.started = arena_text(arena, started);
    results.plan =
        (struct plan_summary){.command = command,
                              .preset = plan->limits.preset->name,
                              .arguments = options_spell_to_share(options, SELECTORS, arena),
                              .duels = plan->count,
                              .digest = arena_text(arena, format_digest(plan->digest).text),
                              .crossover = arena_text(arena, plan->narrowed)};
    results.machine = describe_machine(plan->environment, arena);
    results.build = describe_build(plan->environment, arena);
    set_budget(&results, plan->limits.budget);
    /* They are all about timing. */
    if (!text_equal(command, "analyze") && !text_equal(command, "profile")) {
        add_machine_warnings(&results, plan, checkpoint->runs_commands);
    }
    return results;
}

bool checkpoint_begin(struct checkpoint *checkpoint, const struct options *options,
                      struct session *session, struct failure *failure) {
    if (!checkpoint->was_loaded &&
        !destination_open(&checkpoint->destination, checkpoint->command, failure)) {
        return false;
    }
    environment_try_out(&session->environment);
    struct results fresh = start_results(checkpoint, options, &session->plan);
    if (!checkpoint->was_loaded) {
        checkpoint->results = fresh;
        return true;
    }
    bool fits = (checkpoint->adding ? results_share_origin
                                    : results_can_continue)(&checkpoint->results, &fresh, failure);
    results_free(&fresh);
    return fits || FAIL(failure, "cannot %s %s: %s", checkpoint->adding ? "add to" : "resume",
                        checkpoint->destination.path.text, failure->text);
}

bool checkpoint_save(struct checkpoint *checkpoint, struct failure *failure) {
    draw_conclusions_with_advice(&checkpoint->results);
    return destination_save(&checkpoint->destination, &checkpoint->results, failure);
}

size_t checkpoint_next_duel(const struct checkpoint *checkpoint, const struct plan *plan,
                            size_t index) {
    const struct results *results = &checkpoint->results;
    while (index < size_min(plan->count, results->duels.count) &&
           !has_killed_entry(&results->duels.items[index])) {
        index++;
    }
    return index;
}

bool checkpoint_record(struct checkpoint *checkpoint, struct duel *duel, size_t index,
                       struct failure *failure) {
    struct results *results = &checkpoint->results;
    assert(duel->result.command && index <= results->duels.count);
    arena_adopt(&results->arena, &duel->arena);
    results->complete = false;
    if (index < results->duels.count) {
        results->duels.items[index] = duel->result;
        return checkpoint_save(checkpoint, failure);
    }
    *LIST_APPEND(&results->arena, results->duels) = duel->result;
    bool saved = destination_append(&checkpoint->destination, results, failure);
    results->duels.count -= !saved;
    return saved;
}

static size_t count_duels_with_killed_entries(const struct results *results) {
    size_t count = 0;
    FOR_EACH(duel, results->duels) {
        count += has_killed_entry(duel);
    }
    return count;
}

bool checkpoint_complete(struct checkpoint *checkpoint, struct failure *failure) {
    checkpoint->results.complete = count_duels_with_killed_entries(&checkpoint->results) == 0;
    return checkpoint_save(checkpoint, failure);
}

static void append_resuming_command(const struct checkpoint *checkpoint,
                                    const struct options *options, struct failure *failure) {
    struct sentence command = {{0}};
    SAY(&command, "cacheduel %s", checkpoint->command);
    say_options(&command, options, FILE_SELECTORS);
    SAY(&command, " --resume -o");
    SAY_ARGUMENT(&command, destination_name(&checkpoint->destination));
    SAY(failure, "%s: %s",
        checkpoint->destination.standard_output ? ", with the output saved as FILE" : "",
        command.text);
}

enum exit_status checkpoint_break_off(struct checkpoint *checkpoint, const struct options *options,
                                      const struct plan *plan, struct failure *failure) {
    if (checkpoint->adding) {
        SAY(failure, ". The same command goes on from there");
        return status_when_aborted();
    }
    /* Only for the conclusions: if this fails, the file has all the duels nonetheless. */
    struct failure ignored;
    checkpoint->results.complete = false;
    checkpoint_save(checkpoint, &ignored);
    destination_finish(&checkpoint->destination, &checkpoint->results, &ignored);
    size_t done = checkpoint->results.duels.count;
    describe_failure(failure, "%s after %zu of %zu duels. To finish", failure->text, done,
                     size_max(plan->count, done + has_further_duels(plan)));
    append_resuming_command(checkpoint, options, failure);
    return status_when_aborted();
}

enum exit_status checkpoint_conclude(struct checkpoint *checkpoint, const struct options *options,
                                     size_t failed, struct failure *failure) {
    if (!destination_finish(&checkpoint->destination, &checkpoint->results, failure)) {
        return EXIT_FAULT;
    }
    if (!checkpoint->destination.standard_output && !checkpoint->adding) {
        fprintf(stderr, "Results: %s\n", checkpoint->destination.path.text);
    }
    describe_failure(failure, "%zu %s failed", failed, failed == 1 ? "entry" : "entries");
    size_t killed = checkpoint->adding ? 0 : count_duels_with_killed_entries(&checkpoint->results);
    if (killed > 0) {
        SAY(failure, ". A process was killed from outside; to play %s again",
            killed == 1 ? "its duel" : format_word("the %zu duels that it affected", killed).text);
        append_resuming_command(checkpoint, options, failure);
    }
    return failed ? EXIT_FAULT : EXIT_DONE;
}

void checkpoint_close(struct checkpoint *checkpoint) {
    destination_close(&checkpoint->destination);
    results_free(&checkpoint->results);
}

size_t count_failed_entries(const struct results *results) {
    size_t failed = 0;
    FOR_EACH(duel, results->duels) {
        failed += count_entries(duel, STATUS_FAILED);
    }
    return failed;
}
