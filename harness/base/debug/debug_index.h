/* Within this folder: the entries of debug information, and the index that finds them. */
#ifndef HARNESS_BASE_DEBUG_DEBUG_INDEX_H
#define HARNESS_BASE_DEBUG_DEBUG_INDEX_H

#include "base/debug/debug_file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (int end_ = dwarf_child(parent, &(child)); end_ == 0;                                      \
         end_ = dwarf_siblingof(&(child), &(child)))

/* 0 if the entry itself lacks it. */
size_t number_of(Dwarf_Die *die, unsigned attribute);
/* To the entry that an attribute names, also one of the entry's declaration. */
bool follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
bool find_child(Dwarf_Die *die, int tag, Dwarf_Die *child);
/* Of a definition or an inlined copy; otherwise the entry itself. */
Dwarf_Die declaration_of(Dwarf_Die die);
/* For DW_AT_decl_file and DW_AT_call_file. "?" if it names none. */
const char *file_named_by(Dwarf_Die *die, unsigned attribute);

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
