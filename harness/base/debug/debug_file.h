/* The DWARF debug information of a program or library. Addresses are those in its file.
 * It is read as questions are asked, so only one thread at a time may ask them. */
#ifndef HARNESS_BASE_DEBUG_DEBUG_FILE_H
#define HARNESS_BASE_DEBUG_DEBUG_FILE_H

#include "base/arena.h"
#include "base/failure.h"

#include <stdint.h>

/* Of a type, function or variable. 0 is none. */
typedef uint64_t debug_id;

/* NULL, with the cause, if it has none. */
struct debug_file *debug_file_open(const char *path, struct failure *failure);
void debug_file_close(struct debug_file *file);

/* A variable with a fixed address. */
struct debug_global {
    uint64_t address;
    size_t bytes;
    debug_id id, type;
};

/* NULL if the address is in none. */
const struct debug_global *debug_global_at(const struct debug_file *file, uint64_t address);

/* One that other files can use, by the low bits of digest_text(0, its symbol). Or NULL. */
const struct debug_global *debug_global_named(const struct debug_file *file, uint32_t digest);

/* With its namespaces and classes, and without template arguments. */
const char *debug_name(const struct debug_file *file, debug_id id, struct arena *arena);

/* Whether it is a header of the system, the compiler or the standard library. */
bool is_library_file(const char *path);

/* Whether any of its source files was compiled with an optimising -O flag. */
bool was_optimized(const struct debug_file *file);

#endif
