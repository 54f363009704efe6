/* Whether a duel's verdict holds under each --toolchain, in words. */
#ifndef HARNESS_OUTPUT_TOOLCHAIN_TEXT_H
#define HARNESS_OUTPUT_TOOLCHAIN_TEXT_H

#include "results/results.h"

/* The answer, and then a sentence for each toolchain. Empty if the duel had none. */
text_list describe_toolchains(const struct duel_result *duel, struct arena *arena);

/* About the other duels of its pattern. NULL if there is nothing to say. */
const char *describe_toolchains_elsewhere(const struct results *results,
                                          const struct duel_result *duel, struct arena *arena);

#endif
