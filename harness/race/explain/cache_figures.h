/* From the model's totals to the figures that results hold. */
#ifndef HARNESS_RACE_EXPLAIN_CACHE_FIGURES_H
#define HARNESS_RACE_EXPLAIN_CACHE_FIGURES_H

#include "cache/tracer.h"
#include "results/cache_results.h"
#include "variant.h"

struct cache_result *describe_misses(const struct trace_summary *summary,
                                     const struct cd_variant *variant,
                                     const struct geometry *geometry, double items_per_frame,
                                     struct arena *arena);

#endif
