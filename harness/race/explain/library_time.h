/* Adds to cache analyses how much of each entry's time goes to libraries and to the allocator,
 * which are not traced. */
#ifndef HARNESS_RACE_EXPLAIN_LIBRARY_TIME_H
#define HARNESS_RACE_EXPLAIN_LIBRARY_TIME_H

#include "race/duel.h"

struct analyzed_entry {
    struct duel *duel;
    const struct cd_variant *variant;
    struct cache_result *cache;
};

void measure_library_time(const struct analyzed_entry *entries, size_t count, size_t processes);

#endif
