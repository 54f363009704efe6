/* Finds the command, runs it and reports how it ended. */
#include "base/os/child.h"
#include "base/os/cpu.h"
#include "base/os/module.h"
#include "cli/command.h"
#include "cli/compile.h"
#include "present/terminal.h"
#include "race/catalog/catalog.h"
#include "race/machine/build.h"

#include <errno.h>
#include <stdio.h>

/* --- What --help prints. The manual page and Bash completion read its indentation. */

enum { HELP_INDENT = 6 };

/* `commands` ends with NULL. */
static void print_overview(FILE *stream, const struct command *const *commands) {
    fputs("cacheduel finds the fastest data layout for a job, on this machine.\n\n"
          "Usage: cacheduel COMMAND [OPTION...]\n",
          stream);
    for (const char *group = NULL; *commands; commands++) {
        if (!text_equal(group, (*commands)->help.group)) {
            group = (*commands)->help.group;
            fprintf(stream, "\n%s:\n", group);
        }
        fprintf(stream, "  %-8s %s\n", (*commands)->name, (*commands)->help.summary);
    }
    fputs("\n`cacheduel COMMAND --help` gives an example and the options.\n"
          "`cacheduel --version` describes this build.\n",
          stream);
}

static void print_help(const struct command *command) {
    const struct command_help *help = &command->help;
    printf("Usage: cacheduel %s %s\n\n%s.\n", command->name, help->usage, help->summary);
    print_wrapped(text_or(help->details, ""), 0);
    if (help->example) {
        printf("\nExample: %s\nManual: docs/%s\n", help->example, help->page);
    }
    putchar('\n');
    for (enum option i = 0; i < OPTION_COUNT; i++) {
        const struct option_spec *spec = &option_specs[i];
        if ((command->options | ONLY(OPTION_HELP)) & ONLY(i)) {
            printf("  %s%s%s\n", spec->flag, *spec->placeholder ? " " : "", spec->placeholder);
            print_wrapped(spec->help, HELP_INDENT);
        }
    }
}

/* --- Finds the command, and runs it. */

static const struct command *const commands[] = {
    &bench_command,   &list_command,   &run_command,    &check_command,   &analyze_command,
    &replay_command,  &race_command,   &try_command,    &new_command,     &layout_command,
    &profile_command, &cc_command,     &cpp_command,    &summary_command, &report_command,
    &compare_command, &export_command, &doctor_command, &probe_command,   NULL,
};

static const struct command *find_command(const char *name, struct failure *failure) {
    struct choices choices = {0};
    for (size_t i = 0; commands[i]; i++) {
        choices_add(&choices, commands[i]->name);
    }
    size_t index = 0;
    return choose(&choices, "command", name, &index, failure) ? commands[index] : NULL;
}

static enum exit_status dispatch(const char *const *arguments, size_t count,
                                 struct failure *failure) {
    if (count == 0) {
        print_overview(stderr, commands);
        return EXIT_USAGE;
    }
    bool asks_for_help = text_equal(arguments[0], "help") || text_equal(arguments[0], "--help") ||
                         text_equal(arguments[0], "-h");
    if (asks_for_help && count == 1) {
        print_overview(stdout, commands);
        return EXIT_DONE;
    }
    if (text_equal(arguments[0], "--version")) {
        printf("cacheduel %s, commit %s\n%s %s\n", this_build.version, this_build.commit,
               this_build.compiler, build_flags_for(isa_name(cpu_identify().features)).variants);
        return EXIT_DONE;
    }
    const struct command *command = find_command(arguments[asks_for_help], failure);
    if (!command) {
        return EXIT_USAGE;
    }
    struct options options = {0};
    enum exit_status status = EXIT_DONE;
    bool has_only_help =
        count == 2 && (text_equal(arguments[1], "--help") || text_equal(arguments[1], "-h"));
    enum option_place place = has_only_help ? OPTIONS_ANYWHERE : command->option_place;
    if (!asks_for_help &&
        !(options_parse(&options, arguments + 1, count - 1, command->options, place, failure) &&
          options_replace_stand_ins(&options, failure))) {
        status = EXIT_USAGE;
    } else if (asks_for_help || option_value(&options, OPTION_HELP)) {
        print_help(command);
    } else {
        if (option_value(&options, OPTION_ADD) || option_value(&options, OPTION_CFLAGS)) {
            make_room_for_modules();
        }
        for (size_t i = 0; i < options.doubts.count; i++) {
            print_warning("%s", options.doubts.items[i]);
        }
        status = command->run(&options, failure);
    }
    options_free(&options);
    return status;
}

/* A link such as cacheduel-clang++ is a compiler of one word. */
static enum exit_status start(struct names words, struct failure *failure) {
    struct word name = word_from(path_basename(*words.items));
    if (path_ends_in(name.text, ".exe")) {
        *strrchr(name.text, '.') = '\0';
    }
    const char *dash = text_starts_with(name.text, "cacheduel-") ? strchr(name.text, '-') : NULL;
    struct names arguments = {words.items + 1, words.count - 1};
    if (dash && is_compiler_name(dash + 1)) {
        return compile_with(dash + 1, arguments, failure);
    }
    return add_builtins(failure) ? dispatch(arguments.items, arguments.count, failure) : EXIT_FAULT;
}

int main(int argc, char **argv) {
    child_serve(argc, argv);
    struct failure failure = {{0}};
    enum exit_status status = start((struct names){(const char **)argv, (size_t)argc}, &failure);
    errno = 0;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE) {
        describe_failure(&failure, "cannot write to standard output%s%s", errno ? ": " : "",
                         errno ? strerror(errno) : "");
        status = EXIT_FAULT;
    }
    if (status != EXIT_DONE && *failure.text) {
        text_make_printable(failure.text);
        fprintf(stderr, "cacheduel: %s\n", failure.text);
    }
    return (int)status;
}
