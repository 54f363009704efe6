/* Takes a variant's memory out of the caches, for `cache=cold`. */
#ifndef HARNESS_EVICTION_H
#define HARNESS_EVICTION_H

#include "heap.h"

/* `last_cache_bytes` is 0 if unknown. */
void evict(const struct heap *heap, size_t last_cache_bytes);

/* The instruction that it uses, or "buffer sweep". */
const char *eviction_method(void);

#endif
