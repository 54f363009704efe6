/* Puts a variant's memory into the caches, or takes it out, as `cache` says. */
#ifndef HARNESS_RACE_WORKER_CACHE_STATE_H
#define HARNESS_RACE_WORKER_CACHE_STATE_H

#include "race/worker/instance.h"

/* Rivals push a variant's memory out between its samples, and a few frames bring back only what
 * every frame touches. This brings back the rest, unless it is far too much to stay. */
void preload(const struct instance *instance);

/* Of a case that has its own copy of its library. */
void preload_code(const struct instance *instance);

/* Whether entries that hold so much between them push each other out of it. */
bool crowds_last_cache(size_t bytes, const struct run_request *request);
/* Whether the part of so much memory that a frame uses could stay there. */
bool may_settle_in_last_cache(size_t bytes, const struct run_request *request);

void evict(const struct instance *instance);

#endif
