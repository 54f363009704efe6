/* Brings into the catalog what --add and --toolchain ask for. */
#ifndef HARNESS_CLI_USER_CODE_H
#define HARNESS_CLI_USER_CODE_H

#include "cli/options.h"

/* Before the selection is made, which may name what they define. The plan has its environment, and
 * gets its toolchains. */
bool add_user_files(struct plan *plan, const struct options *options, struct failure *failure);

/* Builds our selected variants with the toolchains, and surveys the user's selected duels. */
bool prepare_selection(const struct plan *plan, const struct selection *selection,
                       bool uses_default_sizes, struct failure *failure);

#endif
