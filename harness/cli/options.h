/* The command line. Flags are never abbreviated, so a new one cannot break a script. */
#ifndef HARNESS_CLI_OPTIONS_H
#define HARNESS_CLI_OPTIONS_H

#include "cli/option_specs.h"
#include "plan/plan.h"

/* Has a bit for each option. */
typedef uint64_t option_set;
#define ONLY(option) ((option_set)1 << (option))

/* Their values may hold folders or secrets anywhere. */
#define COMPILER_OPTIONS (ONLY(OPTION_CFLAGS) | ONLY(OPTION_TOOLCHAIN))

/* Zero is valid and empty. */
struct options {
    struct names operands;
    struct names given[OPTION_COUNT]; /* comma lists are split; a switch has its own name */
    struct names doubts;              /* of values that may mean something else */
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

bool check_no_operands(const struct options *options, const char *command, struct failure *failure);

/* The operands and the `wanted` options as arguments again; none may be a switch. Free `items`. */
struct names options_spell(const struct options *options, option_set wanted, bool with_folders);

#endif
