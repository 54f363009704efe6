/* Plays the systems' visits on a layout through the cache model, to rank the groupings that a
 * search has found. The caches are typical ones, so that a layout's name means the same on every
 * machine. */
#ifndef HARNESS_LAYOUT_SIMULATION_H
#define HARNESS_LAYOUT_SIMULATION_H

#include "layout/layout.h"

/* Few, many and very many items, each with and without SIMD where a layout allows it. */
enum { SITUATION_COUNT = 6 };

/* Rough nanoseconds for each item. They are never shown. */
struct simulated_costs {
    double in[SITUATION_COUNT];
};

struct simulated_costs simulate_layout(const struct item_layout *layout, const struct item *item,
                                       const struct usage *usage);

#endif
