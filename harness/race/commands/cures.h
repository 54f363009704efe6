/* The cures that need no change to a program: huge pages, other allocators, and both together. Each
 * is the program's own command line, after some environment variables. */
#ifndef HARNESS_RACE_COMMANDS_CURES_H
#define HARNESS_RACE_COMMANDS_CURES_H

#include "race/commands/command_race.h"

/* Enters the program as it is and with each cure, skips the cures that have no effect on it, and
 * verifies the others. `huge_pages` is the kernel's setting. False if it was cut short. */
bool enter_cures(struct command_race *race, const struct names *words, const char *huge_pages,
                 struct failure *failure);

/* Then times a few rounds, and enters the combinations that they show to be promising. */
bool enter_combinations(struct command_race *race, const char *huge_pages, struct failure *failure);

/* As the user would type it. */
const char *line_with_cure(const struct command_race *race, const struct entry_result *cure);

#endif
