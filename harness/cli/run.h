/* The work of `run`, which `layout` does too. */
#ifndef HARNESS_CLI_RUN_H
#define HARNESS_CLI_RUN_H

#include "cli/saved_selectors.h"

#define RUN_OPTIONS                                                                                \
    ((SELECTORS & ~ONLY(OPTION_TLB)) | ONLY(OPTION_OUTPUT) | ONLY(OPTION_RESUME) |                 \
     ONLY(OPTION_TABLES) | ONLY(OPTION_NO_SUMMARY))

/* It is given the results after the summary, with their conclusions. */
typedef bool (*run_sequel)(const struct results *results, const struct options *options,
                           struct failure *failure);

/* The sequel may be NULL. */
enum exit_status run_duels(struct options *options, run_sequel sequel, struct failure *failure);

#endif
