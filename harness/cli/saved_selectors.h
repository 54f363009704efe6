/* The selectors that a results file keeps, so that --resume and --into need not be given them
 * again.
 */
#ifndef HARNESS_CLI_SAVED_SELECTORS_H
#define HARNESS_CLI_SAVED_SELECTORS_H

#include "cli/command.h"
#include "present/sentence.h"
#include "results/results.h"

#define TIMING_SELECTORS (ONLY(OPTION_CROSSOVER) | ONLY(OPTION_BUDGET))
#define SELECTORS                                                                                  \
    (INPUT_OPTIONS | MACHINE_OPTIONS | TIMING_SELECTORS | ONLY(OPTION_BASELINE) |                  \
     ONLY(OPTION_FRAME_LIMIT) | ONLY(OPTION_TLB))

/* A results file may come from anyone, so these have to be given again. */
#define FILE_SELECTORS                                                                             \
    (ONLY(OPTION_TRACE) | ONLY(OPTION_TOPOLOGY) | ONLY(OPTION_ADD) | COMPILER_OPTIONS)

/* Whether the user chose duels, and did not only name again what a file cannot keep. */
bool has_selectors(const struct options *options);

/* Adds to `options` those `wanted` of the `saved` ones that it lacks. Where the user chose duels,
 * that is only the choice of the machine. */
bool recall_selectors(struct options *options, const text_list *saved, option_set wanted,
                      struct failure *failure);

/* Appends the `wanted` options as a shell takes them, without the operands. */
void say_options(struct sentence *command, const struct options *options, option_set wanted);

/* `analyze --into` for the results at `path`, with the FILE_SELECTORS among `options`. */
struct sentence analyze_command_for(const char *path, const struct options *options);

/* --- Commands from the saved selectors alone, which have stand-ins for folders and flags. */

struct sentence analyze_command_from_saved(const char *path, const struct plan_summary *plan);
struct sentence resume_command_from_saved(const char *path, const struct plan_summary *plan);
/* It writes the duel's recommended layout as a header. Empty if there is none. */
struct sentence emit_command_from_saved(const struct duel_result *duel,
                                        const struct plan_summary *plan);

#endif
