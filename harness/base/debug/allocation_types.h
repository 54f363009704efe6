/* What the debug information around a call of an allocator says of the block. */
#ifndef HARNESS_BASE_DEBUG_ALLOCATION_TYPES_H
#define HARNESS_BASE_DEBUG_ALLOCATION_TYPES_H

#include "base/debug/debug_file.h"

/* The T of an allocator's `T *allocate()` or of `make_unique<T>`. 0 for any other function. */
debug_id type_allocated_by(const struct debug_file *file, debug_id function);

/* Whether the function returns `void *`, as one does that allocates for others. */
bool returns_raw_memory(const struct debug_file *file, debug_id function);

#endif
