/* Puts a variant's memory into the caches, or takes it out, as `cache` says. */
#ifndef HARNESS_RACE_WORKER_CACHE_STATE_H
#define HARNESS_RACE_WORKER_CACHE_STATE_H

#include "race/worker/instance.h"

/* Rivals push a variant's memory out between its samples, and a few frames bring back only what
 * every frame touches. This brings back the rest, unless it is far too much to stay. */
void preload(const struct instance *instance);

/* Of a case that has its own copy of its library. */
void preload_code(const struct instance *instance);

/* Whether that much memory takes up a large part of the last cache, and may yet stay in it. */
bool settles_slowly(size_t bytes, const struct run_request *request);

void evict(const struct instance *instance);

#endif
