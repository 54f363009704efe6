/* A variant's memory with its static arrays, and putting that into the caches or taking it out. */
#ifndef HARNESS_RACE_WORKER_CACHE_STATE_H
#define HARNESS_RACE_WORKER_CACHE_STATE_H

#include "base/os/module.h"
#include "race/worker/instance.h"

/* --- The static arrays of a user's variant, which are its memory as much as its heap is. Only the
 * pages that have been touched count, so an array may be sized for the largest case. */

size_t static_data_bytes(const struct static_data *statics);

/* --- Puts a variant's memory into the caches, or takes it out, as `cache` says. */

/* Rivals push a variant's memory out between its samples, and a few frames bring back only what
 * every frame touches. This brings back the rest, unless it is far too much to stay. */
void preload(const struct instance *instance);

/* Whether that much memory takes up a large part of the last cache, and may yet stay in it. */
bool settles_slowly(size_t bytes, const struct run_request *request);

void evict(const struct instance *instance);

#endif
