#include "cli/help.h"

#include "output/terminal_style.h"

enum { HELP_INDENT = 6 };

void print_overview(FILE *stream, const struct command *const *commands) {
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

void print_help(const struct command *command) {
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
