/* The commands, and how they end. */
#ifndef HARNESS_CLI_COMMAND_H
#define HARNESS_CLI_COMMAND_H

#include "cli/options.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAULT = 1, /* a wrong answer, a crash or a failed write */
    EXIT_USAGE = 2, /* bad usage or input */
    EXIT_INTERRUPTED = 130,
};

#define GROUP_RACING "Race implementations"
#define GROUP_OWN_CODE "Work on your own code"
#define GROUP_RESULTS "Read results files"
#define GROUP_MACHINE "Examine this machine"

struct command_help {
    const char *group, *usage, *summary;
    const char *details;        /* may be NULL */
    const char *example, *page; /* under docs/; both may be NULL */
};

struct command {
    const char *name;
    struct command_help help;
    option_set options;
    /* A message left in `failure` is printed. */
    enum exit_status (*run)(struct options *options, struct failure *failure);
    enum option_place option_place;
};

extern const struct command bench_command, list_command, new_command, check_command, run_command,
    layout_command, race_command, try_command, profile_command, cc_command, cpp_command,
    analyze_command, probe_command, replay_command, doctor_command, report_command, compare_command,
    export_command, summary_command;

#define TRACE_FORMAT_OPTIONS                                                                       \
    (ONLY(OPTION_COLUMNS) | ONLY(OPTION_DECIMAL) | ONLY(OPTION_ONE_RECORDING))
#define TRACE_OPTIONS (ONLY(OPTION_TRACE) | TRACE_FORMAT_OPTIONS)
#define INPUT_OPTIONS                                                                              \
    (ONLY(OPTION_VARIANT) | ONLY(OPTION_SCENARIO) | ONLY(OPTION_N) | ONLY(OPTION_SET) |            \
     ONLY(OPTION_SEED) | TRACE_OPTIONS | ONLY(OPTION_ADD) | COMPILER_OPTIONS |                     \
     ONLY(OPTION_TOLERANCE))
#define MACHINE_OPTIONS                                                                            \
    (ONLY(OPTION_PRESET) | ONLY(OPTION_ISA) | ONLY(OPTION_CPU) | ONLY(OPTION_TOPOLOGY) |           \
     ONLY(OPTION_CACHES))

#endif
