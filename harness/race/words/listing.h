/* What the catalog holds for some patterns, as text or as JSON, on standard output. */
#ifndef HARNESS_RACE_WORDS_LISTING_H
#define HARNESS_RACE_WORDS_LISTING_H

#include "race/plan/limits.h"
#include "race/plan/selection.h"

struct listing {
    const struct selection *selection;
    const struct preset *preset; /* which, with the topology, decides the default sizes */
    const struct topology *topology;
    uint32_t cpu_features;
};

void print_listing(const struct listing *listing);
void print_listing_json(const struct listing *listing);

#endif
