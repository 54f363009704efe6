/* Memory for many small objects that are used in no order. They lie close together, on huge pages
 * where there are any, so that they take few entries of the real TLB. */
#ifndef HARNESS_CACHE_SLABS_H
#define HARNESS_CACHE_SLABS_H

#include <stddef.h>

enum { SLAB_LIMIT = 32 };

/* Zero is valid. Each slab is twice the size of the last. */
struct slabs {
    char *slabs[SLAB_LIMIT];
    size_t count, used;
};

/* Zeroed, and at the start of a cache line. At most 64 KiB. */
__attribute__((returns_nonnull)) void *slab_allocate(struct slabs *slabs, size_t bytes);
void slabs_free(struct slabs *slabs);

#endif
