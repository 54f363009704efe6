/* Runs an entry of a race of commands, and fails it unless the run ends well and agrees with the
 * baseline. Each function returns false if it was cut short, with the cause. */
#ifndef HARNESS_RACE_COMMANDS_CHECKED_RUN_H
#define HARNESS_RACE_COMMANDS_CHECKED_RUN_H

#include "race/commands/command_race.h"

/* Set `index`, and whichever of the request's switches apply. */
struct checked_run {
    size_t index; /* of its entry */
    struct command_request request;
    struct command_reply reply;
    struct figure_total figure;
};

bool make_checked_run(struct command_race *race, struct checked_run *run, struct failure *failure);

/* The untimed runs of an entry that is still racing. The baseline's come before all others. */
bool verify_command(struct command_race *race, size_t index, struct failure *failure);

/* Runs a command that is no entry, and says whether it ends with 0 and prints no error. */
bool runs_cleanly(struct command_race *race, const char *text, bool *is_clean,
                  struct failure *failure);

#endif
