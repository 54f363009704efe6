/* Within platform/: the index that finds the entries of a debug_file. */
#ifndef HARNESS_PLATFORM_DEBUG_INDEX_H
#define HARNESS_PLATFORM_DEBUG_INDEX_H

#include "platform/debug_entries.h"
#include "platform/debug_file.h"

/* Each of these lists is sorted by its first member. */
struct code_range {
    uint64_t start, end;
    debug_id function;
    bool is_traced;
};

/* A namespace, class or function. */
struct debug_scope {
    debug_id id, last_child;
    size_t outer; /* its index plus 1, or 0 */
};

struct debug_file {
    int descriptor;
    Dwarf *dwarf;
    bool was_traced_by_gcc, was_optimized;
    struct arena arena;
    LIST_OF(struct code_range) code;
    LIST_OF(struct debug_scope) scopes;
    LIST_OF(struct debug_global) globals;
};

const char *qualified_name(const struct debug_file *file, Dwarf_Die *die, bool with_arguments,
                           struct arena *arena);

enum { NESTING_LIMIT = 64 };

/* A function, and those that are inlined into it at one address, outermost first. */
struct nesting {
    Dwarf_Die functions[NESTING_LIMIT];
    size_t depth;
};

struct nesting nesting_at(const struct debug_file *file, uint64_t address);

#endif
