/* Adds instructions and branch mispredictions, as Callgrind counts them, to cache analyses. */
#ifndef HARNESS_RACE_EXPLAIN_INSTRUCTION_COUNTS_H
#define HARNESS_RACE_EXPLAIN_INSTRUCTION_COUNTS_H

#include "race/duel.h"

struct analyzed_entry {
    const struct duel *duel;
    const struct cd_variant *variant;
    struct cache_result *cache;
};

/* All are of one plan. An entry that cannot be counted gets the reason. */
void count_instructions(const struct analyzed_entry *entries, size_t count, size_t processes);

#endif
