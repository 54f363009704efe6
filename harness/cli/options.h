/* The command line. Flags are never abbreviated, so a new one cannot break a script. */
#ifndef HARNESS_CLI_OPTIONS_H
#define HARNESS_CLI_OPTIONS_H

#include "patterns/trace/recording.h"
#include "race/plan/plan.h"

/* --- Every option, with its help. The manual page and docs/command-line.md are made from that. */

enum option {
    OPTION_VARIANT,
    OPTION_SCENARIO,
    OPTION_N,
    OPTION_SET,
    OPTION_SEED,
    OPTION_FRAMES,
    OPTION_FRAME_RANGE,
    OPTION_FRAME_FUNCTION,
    OPTION_LIBRARY,
    OPTION_STARTER,
    OPTION_TRACE,
    OPTION_COLUMNS,
    OPTION_DECIMAL,
    OPTION_ONE_RECORDING,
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
    OPTION_NAME,
    OPTION_FIGURE,
    OPTION_FILE,
    OPTION_IGNORE,
    OPTION_TIME,
    OPTION_TIMEOUT,
    OPTION_OUTPUT,
    OPTION_INTO,
    OPTION_RESUME,
    OPTION_SOURCE,
    OPTION_NO_SOURCE,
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

/* Has a bit for each option. */
typedef uint64_t option_set;
#define ONLY(option) ((option_set)1 << (option))

/* Their values may hold folders or secrets anywhere. */
#define COMPILER_OPTIONS (ONLY(OPTION_CFLAGS) | ONLY(OPTION_TOOLCHAIN))

/* Zero is valid and empty. */
struct options {
    struct names operands;
    struct names given[OPTION_COUNT]; /* comma lists are split; a switch has its own name */
    struct names doubts;              /* of arguments that may be misplaced */
    struct names owned;
};

/* Where a command's own options may stand. */
enum option_place { OPTIONS_ANYWHERE, OPTIONS_FIRST, ONLY_OPERANDS };

/* Adds to what `options` holds. */
bool options_parse(struct options *options, const char *const *arguments, size_t count,
                   option_set allowed, enum option_place place, struct failure *failure);
void options_free(struct options *options);

/* Copies the `wanted` options that `options` lacks, and the operands if they are wanted too. */
void options_inherit(struct options *options, const struct options *other, option_set wanted,
                     bool with_operands);

/* Makes the operands the first values of an option. */
void options_move_operands(struct options *options, enum option option);

const char *option_flag(enum option option);

/* NULL if it was not given. */
const char *option_value(const struct options *options, enum option option);

struct selectors options_selectors(const struct options *options);
struct machine_choices options_machine_choices(const struct options *options);
struct limit_choices options_limit_choices(const struct options *options);
struct recording_format options_recording_format(const struct options *options);

/* The ratio of new to old that a --fail-on option allows, or infinity if it was not given. */
bool parse_gate(const struct options *options, enum option option, double *ratio,
                struct failure *failure);

/* That each value of the option is a folder. */
bool check_folders(const struct options *options, enum option option, struct failure *failure);

bool check_no_operands(const struct options *options, const char *command, struct failure *failure);

/* The operands and the `wanted` options as arguments again. Free `items`. */
struct names options_spell(const struct options *options, option_set wanted);
/* The same for a results file, with stand-ins for folders and compiler flags. */
text_list options_spell_to_share(const struct options *options, option_set wanted,
                                 struct arena *arena);

/* Replaces the stand-ins in a command that was pasted from a results file or a report. */
bool options_replace_stand_ins(struct options *options, struct failure *failure);

#endif
