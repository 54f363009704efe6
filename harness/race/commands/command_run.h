/* Runs a command in a worker, which outlives neither this process nor any of the command's. */
#ifndef HARNESS_RACE_COMMANDS_COMMAND_RUN_H
#define HARNESS_RACE_COMMANDS_COMMAND_RUN_H

#include "base/os/counters.h"
#include "base/os/shell_command.h"
#include "results/results.h"

struct command_request {
    struct shell_setup setup;
    struct counter_plan counters; /* with no passes in a timed run, which they would slow */
    bool calibrates;              /* afterwards */
};

struct command_reply {
    struct shell_run run;
    double counters[COUNTER_COUNT]; /* NAN if not counted */
    double calibration_ns[CALIBRATION_LOOPS];
};

/* False if it was interrupted, or no worker could be had. */
bool run_command_in_worker(const char *command, const struct command_request *request,
                           struct command_reply *reply, struct failure *failure);

#endif
