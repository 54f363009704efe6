/* cacheduel race and cacheduel try: duels of whole programs. */
#include "base/os/child.h"
#include "base/os/command_line.h"
#include "base/os/conventions.h"
#include "base/os/streams.h"
#include "cli/checkpoint.h"
#include "present/terminal.h"
#include "race/commands/checked_run.h"
#include "race/commands/cures.h"
#include "race/commands/rounds.h"
#include "race/judge/verdict.h"
#include "race/words/command_text.h"
#include "race/words/pages.h"

#include <math.h>

/* --- The options. */

static bool parse_seconds(const struct options *options, enum option option, double *seconds,
                          struct failure *failure) {
    const char *text = option_value(options, option);
    return !text || (parse_duration(text, seconds) && *seconds > 0) ||
           FAIL(failure, "%s takes a time such as 90s, not '%.80s'", option_flag(option), text);
}

static bool parse_settings(struct command_settings *settings, const struct options *options,
                           struct failure *failure) {
    const char *figure = option_value(options, OPTION_FIGURE);
    settings->files = options->given[OPTION_FILE];
    settings->exemptions.ignored = options->given[OPTION_IGNORE];
    return parse_seconds(options, OPTION_TIMEOUT, &settings->timeout, failure) &&
           parse_seconds(options, OPTION_TIME, &settings->seconds, failure) &&
           (!figure || parse_figure_pattern(&settings->exemptions.figure, figure, failure)) &&
           (settings->files.count <= FILE_LIMIT ||
            FAIL(failure, "--file can be given at most %d times", FILE_LIMIT));
}

enum { LONGEST_NAME = 40 };

#define EXAMPLE_COMMAND(program) SHELL_QUOTE IN_THIS_FOLDER program " --level 3" SHELL_QUOTE
#define EXAMPLE_COMMANDS EXAMPLE_COMMAND("before") " " EXAMPLE_COMMAND("after")

#define IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* One that ends with this word, as far as can be told. */
static bool sets_a_variable(const char *word) {
    return word[strspn(word, IDENTIFIER)] == '=' && !strpbrk(word, "`({;&|<>");
}

/* Never an argument or a variable, which may hold a secret. */
static struct word name_of_program(const char *command) {
    struct command_line line = {0};
    size_t count = command_line_add_words(&line, command) ? command_line_length(&line) : 0;
    size_t first = 0;
    while (first < count && sets_a_variable(command_line_word(&line, first))) {
        first++;
    }
    const char *program = first < count ? command_line_word(&line, first) : "";
    bool is_plain =
        *path_basename(program) && !program[strspn(program, IDENTIFIER PATH_SEPARATORS ".+-~$:")];
    struct word name =
        format_word("%.*s", LONGEST_NAME, is_plain ? path_basename(program) : "command");
    command_line_free(&line);
    return name;
}

static bool check_commands(const struct options *options, struct failure *failure) {
    const struct names *commands = &options->operands, *names = &options->given[OPTION_NAME];
    if (commands->count < 2 || commands->count > ENTRY_LIMIT) {
        return FAIL(
            failure,
            "race takes 2 to %d commands, each in quotes, as in: cacheduel race " EXAMPLE_COMMANDS,
            ENTRY_LIMIT);
    }
    if (names->count > 0 && names->count != commands->count) {
        return FAIL(failure, "there are %zu commands, but --name is given %zu time%s",
                    commands->count, names->count, names->count == 1 ? "" : "s");
    }
    for (size_t i = 0; i < commands->count; i++) {
        if (!commands->items[i][strspn(commands->items[i], " \t\n")]) {
            return FAIL(failure, "command %zu is empty", i + 1);
        }
    }
    for (size_t i = 0; i < names->count; i++) {
        struct word name = word_from(names->items[i]);
        text_make_printable(name.text);
        if (strlen(name.text) > LONGEST_NAME || !text_equal(name.text, names->items[i]) ||
            has_folder(name.text)) {
            return FAIL(failure, "--name takes up to %d bytes of printable text, with no /",
                        LONGEST_NAME);
        }
        if (names_contain(&(struct names){names->items, i}, name.text)) {
            return FAIL(failure, "two commands are named %s", name.text);
        }
    }
    return true;
}

/* --- The two ways to enter and verify. */

static bool enter_commands(struct command_race *race, const struct options *options,
                           struct failure *failure) {
    const struct names *commands = &options->operands, *names = &options->given[OPTION_NAME];
    for (size_t i = 0; i < commands->count; i++) {
        struct word name =
            names->count > 0 ? word_from(names->items[i]) : name_of_program(commands->items[i]);
        if (entry_labelled(&race->duel, name.text)) {
            SAY(&name, "#%zu", i + 1);
        }
        command_race_enter(race, name.text, commands->items[i]);
    }
    bool going = true;
    for (size_t i = 0; going && i < commands->count; i++) {
        going = verify_command(race, i, failure);
    }
    return going;
}

/* --- What follows. */

static void print_outcome(const struct command_race *race, text_list varying) {
    FOR_EACH(line, varying) {
        fprintf(stderr, "%s  %s\n",
                line == varying.items ? "A * marks what is not compared:\n" : "", *line);
    }
    fputs(varying.count > 0 ? "\n" : "", stderr);
    struct duel_result shown = marked_duel(&race->duel, race->arena);
    if (race->exit_status != 0 && is_racing(race, BASELINE_COMMAND)) {
        print_warning("%s ends with status %d, so check that it has done its work%s",
                      command_at(race, BASELINE_COMMAND)->label, race->exit_status,
                      text_or(arena_text(race->arena, race->last_message.text), ""));
    }
    if (has_piped_input()) {
        print_warning(
            "the commands did not get the piped input, since a pipe can be read only once. "
            "Save it in a file, and redirect standard input from that");
    }
    print_timings(&shown);
    if (cure_to_adopt(&shown)) {
        printf("To adopt it, start the program with:\n\n    %s\n\n",
               arena_text(race->arena, line_with_cure(race, cure_to_adopt(&shown))));
        fflush(stdout);
    }
}

static enum exit_status apply_gate(const struct duel_result *duel, double ratio,
                                   struct failure *failure) {
    FOR_EACH(entry, duel->entries) {
        double slowdown = 1 / entry->speedup.estimate;
        if (slowdown > ratio && is_shown_behind(duel, entry, baseline_of(duel))) {
            describe_failure(failure, "a regression: %s takes %.0f%% longer than %s", entry->label,
                             100 * (slowdown - 1), duel->baseline);
            return EXIT_FAULT;
        }
    }
    return EXIT_DONE;
}

static enum exit_status play_race(struct command_race *race, struct checkpoint *checkpoint,
                                  const struct options *options, const struct host *host,
                                  double gate, struct failure *failure) {
    struct results *results = &checkpoint->results;
    bool tries = race->settings.tries_cures;
    FOR_EACH(warning, results->warnings) {
        print_warning("%s", *warning);
    }
    catch_interrupts();
    bool going = tries ? enter_cures(race, &options->operands, host->huge_pages, failure)
                       : enter_commands(race, options, failure);
    results->complete = going && (!tries || enter_combinations(race, host->huge_pages, failure)) &&
                        time_commands(race, MOST_PROCESSES, failure);
    struct failure cause = *failure;
    text_list varying = judge_commands(race);
    *LIST_APPEND(&results->arena, results->duels) = race->duel;
    results->plan.duels = 1;
    results->machine.pinned_cpu = NOT_PINNED;
    bool is_saved = checkpoint_save(checkpoint, failure);
    print_outcome(race, varying);
    enum exit_status status =
        is_saved ? checkpoint_conclude(checkpoint, options, count_failed_entries(results), failure)
                 : EXIT_FAULT;
    if (is_saved && !results->complete) {
        describe_failure(failure, "%s after %zu round%s", cause.text, race->duel.processes,
                         race->duel.processes == 1 ? "" : "s");
        return status_when_aborted();
    }
    return status == EXIT_DONE ? apply_gate(&race->duel, gate, failure) : status;
}

static enum exit_status run_race(const char *command, struct options *options,
                                 struct failure *failure) {
    struct session session = {.needs_no_cache_sizes = true};
    struct checkpoint checkpoint = {command, .runs_commands = true};
    struct command_race *race = must_allocate(1, sizeof *race);
    race->arena = &checkpoint.results.arena;
    race->settings.counters = &session.environment.counters;
    race->settings.tries_cures = text_equal(command, try_command.name);
    double gate = INFINITY;
    enum exit_status status = EXIT_USAGE;
    /* A program's arguments may hold secrets, so they are not saved. */
    struct options saved = *options;
    saved.operands.count = 0;
    if (parse_settings(&race->settings, options, failure) &&
        parse_gate(options, OPTION_FAIL_ON_REGRESSION, &gate, failure) &&
        checkpoint_load(&checkpoint, &saved, &session, 0, failure) &&
        session_open_machine(&session, options, failure) &&
        checkpoint_begin(&checkpoint, &saved, &session, failure) &&
        command_race_open(race, command, failure)) {
        status = play_race(race, &checkpoint, options, &session.environment.host, gate, failure);
    }
    command_race_close(race);
    free(race);
    checkpoint_close(&checkpoint);
    session_close(&session);
    return status;
}

static enum exit_status race_commands(struct options *options, struct failure *failure) {
    return check_commands(options, failure) ? run_race(race_command.name, options, failure)
                                            : EXIT_USAGE;
}

static enum exit_status try_cures(struct options *options, struct failure *failure) {
    if (options->operands.count == 0) {
        describe_failure(failure, "try takes a program and its arguments, as in: cacheduel try -- "
                                  "./game --level 3");
        return EXIT_USAGE;
    }
    if (ON_WINDOWS) {
        describe_failure(failure, "try needs Linux, where another allocator and huge pages can be "
                                  "given to a program as it starts. On Windows, build the program "
                                  "with them, and compare both builds with `cacheduel race`");
        return EXIT_USAGE;
    }
    const char *program = *options->operands.items;
    if (strchr(program, ' ') && file_kind_of(program) == FILE_ABSENT) {
        describe_failure(
            failure,
            "try takes the program and each argument as a word of its own, with no quotes "
            "around them all. For a command of the shell, write: cacheduel try -- sh -c 'COMMAND'");
        return EXIT_USAGE;
    }
    return run_race(try_command.name, options, failure);
}

#define COMMAND_OPTIONS                                                                            \
    (ONLY(OPTION_FIGURE) | ONLY(OPTION_FILE) | ONLY(OPTION_IGNORE) | ONLY(OPTION_TIME) |           \
     ONLY(OPTION_TIMEOUT) | ONLY(OPTION_OUTPUT))

const struct command race_command = {
    "race",
    {.group = GROUP_OWN_CODE,
     .usage = "[OPTION...] COMMAND COMMAND...",
     .summary = "Check that whole programs agree, and find the fastest",
     .details = "Each command is one argument, which the shell runs. The first is the baseline. "
                "The others must give its exit status and its output, apart from timings.",
     .example = "cacheduel race --name old --name new " EXAMPLE_COMMANDS,
     .page = "whole-programs.md"},
    COMMAND_OPTIONS | ONLY(OPTION_NAME) | ONLY(OPTION_FAIL_ON_REGRESSION),
    race_commands,
};

const struct command try_command = {
    "try",
    {.group = GROUP_OWN_CODE,
     .usage = "[OPTION...] -- PROGRAM [ARGUMENT...]",
     .summary = "Find out if huge pages or another allocator make a program faster",
     .details = "The program needs no change and no rebuild. It is raced against itself with each "
                "cure that this machine has.",
     .example = "cacheduel try -- ./game --level 3",
     .page = "whole-programs.md"},
    COMMAND_OPTIONS,
    try_cures,
    OPTIONS_FIRST,
};
