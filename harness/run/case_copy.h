/* What a case of a user's duel would have to itself if it were alone in a program: its file's
 * globals, the heap behind malloc and new, and the state of rand. */
#ifndef HARNESS_RUN_CASE_COPY_H
#define HARNESS_RUN_CASE_COPY_H

#include "catalog/catalog.h"
#include "platform/rand_state.h"
#include "run/malloc_heap.h"

struct case_copy {
    struct cd_variant variant; /* with the copy's functions */
    struct module module;
    struct static_data statics;
    struct malloc_heap *heap;
    struct rand_state rand;
};

/* Inside a supervised child. `file` is a build of the case's library, or NULL for the timed one.
 * The copy lasts as long as the process. */
struct case_copy *case_copy_create(const struct cd_variant *variant, const char *file,
                                   struct malloc_heap *heap, uint64_t seed);

/* Around every call of the case's code. */
void case_copy_enter(struct case_copy *copy);
void case_copy_leave(void);

#endif
