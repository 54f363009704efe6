/* Times the verified entries of a race of commands, and judges them. */
#ifndef HARNESS_RACE_COMMANDS_ROUNDS_H
#define HARNESS_RACE_COMMANDS_ROUNDS_H

#include "race/commands/command_race.h"

/* Adds rounds until the duel is decided, or has `most_rounds`. It starts again for an entry that
 * has missed some. False if it was cut short, with the cause. */
bool time_commands(struct command_race *race, size_t most_rounds, struct failure *failure);

/* Completes the duel from the rounds that it has. Returns some lines of the baseline's output that
 * are compared only in part, for the terminal alone. */
text_list judge_commands(struct command_race *race);

#endif
