/* What --help prints. The manual page and Bash completion read its indentation. */
#ifndef HARNESS_CLI_HELP_H
#define HARNESS_CLI_HELP_H

#include "cli/command.h"

#include <stdio.h>

/* `commands` ends with NULL. */
void print_overview(FILE *stream, const struct command *const *commands);
void print_help(const struct command *command);

#endif
