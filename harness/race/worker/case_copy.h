/* What a case of a user's duel would have to itself if it were alone in a program: its file's
 * globals, its heap and the state of rand. And how much memory that comes to. */
#ifndef HARNESS_RACE_WORKER_CASE_COPY_H
#define HARNESS_RACE_WORKER_CASE_COPY_H

#include "base/os/rand_state.h"
#include "race/catalog/catalog.h"
#include "race/worker/malloc_heap.h"

struct case_copy {
    struct cd_variant variant; /* with the copy's functions */
    struct module module;
    struct static_data statics;
    struct malloc_heap *heap; /* NULL if it has the system's */
    struct rand_state rand;
    struct buffer constructed; /* the ranges that held `constructed_bytes` once it was loaded */
    size_t constructed_bytes;
};

/* Inside a supervised child. `file` is a build of the case's library, or NULL for the timed one.
 * The copy lasts as long as the process. Without a heap, it has the library that is loaded already,
 * and must have the process to itself. */
struct case_copy *case_copy_create(const struct cd_variant *variant, const char *file,
                                   struct malloc_heap *heap, uint64_t seed);

/* Around every call of the case's code. */
void case_copy_enter(struct case_copy *copy);
void case_copy_leave(void);

/* --- Memory beside the blocks of a heap. Only the pages that have been touched count, so an array
 * or a mapping may be sized for the largest case. */

void visit_static_data(const struct static_data *statics, memory_visitor visit, void *context);
size_t static_data_bytes(const struct static_data *statics);

/* What a case has mapped, and its thread-local data. The copy may be NULL. */
void visit_outside_heap(const struct case_copy *copy, memory_visitor visit, void *context);
size_t bytes_outside_heap(const struct case_copy *copy);

/* --- All cases of a file have its globals, and what their constructors allocate. That memory is a
 * case's only as far as the case uses it. */

/* Before the case is created. */
void watch_use_of_globals(struct case_copy *copy);

struct held_bytes {
    size_t beside_heap;
    size_t unused; /* of that, and of what its heap counts */
};

/* Only once, since it reads the memory. */
struct held_bytes count_held_bytes(const struct case_copy *copy);

#endif
