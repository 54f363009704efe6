/* The functions of the C and C++ libraries whose work a trace has, though they are not traced. */
#ifndef HARNESS_REWRITE_LIBRARY_CALLS_H
#define HARNESS_REWRITE_LIBRARY_CALLS_H

#include "rewrite/machine.h"

/* Comes before an allocator's name, to give that of its hook in runtime/. */
#define HOOK_PREFIX "cd_hook_"

bool is_allocator(const char *symbol, const struct machine *machine);

/* Gives a call of a copy, a comparison or a lock the accesses that it will make. */
void add_library_accesses(struct instruction *call, const struct machine *machine,
                          struct arena *arena);

#endif
