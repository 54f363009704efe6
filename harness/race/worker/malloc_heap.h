/* A private heap that serves malloc and new while a user's case runs. A block goes back to the
 * heap that it came from, whoever frees it. Nothing here returns on failure. */
#ifndef HARNESS_RACE_WORKER_MALLOC_HEAP_H
#define HARNESS_RACE_WORKER_MALLOC_HEAP_H

#include "race/worker/heap.h"

/* It must not move, and lasts as long as the process: a library may keep a block for ever. */
struct malloc_heap {
    struct heap *heap;
    const struct cd_allocator *allocator; /* the heap's own, or one in front of that */
    size_t limit;
    bool is_loaded; /* the case's library is, so the loader allocates only its thread-local data */
};

/* `allocator` may be NULL. */
struct malloc_heap *malloc_heap_create(struct heap_settings settings,
                                       const struct cd_allocator *allocator);

/* For all threads, but not for the harness's own memory. NULL leaves malloc to the system. */
void malloc_heap_select(const struct malloc_heap *heap);

enum outside_kind { OUTSIDE_MAPPED, OUTSIDE_THREAD_LOCAL };

/* Visits what was taken from elsewhere while the heap was selected, and is still held. */
void malloc_heap_visit_outside(const struct malloc_heap *heap, enum outside_kind kind,
                               memory_visitor visit, void *context);

#endif
