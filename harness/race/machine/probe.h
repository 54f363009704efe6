/* Measures this machine's latency and bandwidth by working-set size, and how much of the last cache
 * it can use. */
#ifndef HARNESS_RACE_MACHINE_PROBE_H
#define HARNESS_RACE_MACHINE_PROBE_H

#include "race/machine/environment.h"
#include "results/cache_results.h"
#include "results/origin.h"

/* NULL if it could not be measured, with the cause. */
const struct probe_result *probe_machine(const struct environment *environment, struct arena *arena,
                                         struct failure *failure);

/* --- How much of the last cache this process can use. A virtual machine is told the size of a
 * cache that it shares with other guests, and may get an eighth of it. */

/* Each of these sets the last cache's effective_bytes, unless the caches were given by the user. */

/* To what was found on this machine before, so that its default sizes stay the same from run to
 * run. The first time, it measures. */
void recall_effective_cache(struct environment *environment);

/* Measures it, in about a second, and remembers it. */
void measure_effective_cache(struct environment *environment);

/* To that of an earlier run, which is being added to. */
void adopt_effective_cache(struct environment *environment, const struct machine_summary *earlier);

/* From the latencies at sizes that double, and then at one far past the cache: the index of the
 * last size that the cache serves, or that of the largest if the latencies show no cache. */
size_t last_size_served(const double *latency_ns, size_t sizes);

#endif
