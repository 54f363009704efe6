/* The memory that an instance holds beside the blocks of its heap. Only the pages that have been
 * touched count, so an array or a mapping may be sized for the largest case. */
#ifndef HARNESS_RACE_WORKER_HELD_MEMORY_H
#define HARNESS_RACE_WORKER_HELD_MEMORY_H

#include "race/worker/instance.h"

void visit_static_data(const struct static_data *statics, memory_visitor visit, void *context);
size_t static_data_bytes(const struct static_data *statics);

/* What a case has mapped, and its thread-local data. */
void visit_outside_heap(const struct instance *instance, memory_visitor visit, void *context);
size_t bytes_outside_heap(const struct instance *instance);

/* --- All cases of a file have its globals, and what their constructors allocate. That memory is a
 * case's only as far as the case uses it. */

/* Once the copy is loaded. */
void watch_use_of_globals(struct case_copy *copy);

struct held_bytes {
    size_t beside_heap;
    size_t unused_in_heap; /* which its usage includes */
};

/* Only once, since it reads the memory. */
struct held_bytes count_held_bytes(const struct instance *instance);

#endif
