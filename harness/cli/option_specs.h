/* Every option, with its help. The manual page and docs/command-line.md are made from that. */
#ifndef HARNESS_CLI_OPTION_SPECS_H
#define HARNESS_CLI_OPTION_SPECS_H

enum option {
    OPTION_VARIANT,
    OPTION_SCENARIO,
    OPTION_N,
    OPTION_SET,
    OPTION_SEED,
    OPTION_FRAMES,
    OPTION_FRAME_RANGE,
    OPTION_LIBRARY,
    OPTION_TRACE,
    OPTION_COLUMNS,
    OPTION_ADD,
    OPTION_CFLAGS,
    OPTION_TOOLCHAIN,
    OPTION_TOLERANCE,
    OPTION_BASELINE,
    OPTION_CROSSOVER,
    OPTION_BUDGET,
    OPTION_PRESET,
    OPTION_FRAME_LIMIT,
    OPTION_ISA,
    OPTION_CPU,
    OPTION_TOPOLOGY,
    OPTION_CACHES,
    OPTION_TLB,
    OPTION_OUTPUT,
    OPTION_INTO,
    OPTION_RESUME,
    OPTION_FORMAT,
    OPTION_FAIL_ON_REGRESSION,
    OPTION_FAIL_ON_MISSES,
    OPTION_FAIL_ON_VANISHED,
    OPTION_EMIT,
    OPTION_CPP,
    OPTION_TABLES,
    OPTION_NO_SUMMARY,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_COUNT
};

enum option_form {
    FORM_SWITCH,
    FORM_SINGLE,
    FORM_OPTIONAL, /* a number, and the empty text where it was left out */
    FORM_TIME,
    FORM_PATH,
    FORM_PATHS,
    FORM_LIST,
    FORM_REPEATED,
};

struct option_spec {
    const char *flag;
    enum option_form form;
    const char *placeholder, *help;
};

extern const struct option_spec option_specs[OPTION_COUNT];

#endif
