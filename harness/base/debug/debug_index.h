/* Within this folder: what is at an address, and what an entry is called. */
#ifndef HARNESS_BASE_DEBUG_DEBUG_INDEX_H
#define HARNESS_BASE_DEBUG_DEBUG_INDEX_H

#include "base/debug/debug_file.h"
#include "base/debug/line_table.h"
#include "base/hash_map.h"

struct code_range {
    struct address_range range;
    struct code *code;
};

/* A file holds units, a unit holds functions, and functions and inlined calls hold inlined calls.
 */
struct code {
    struct entry *entry;
    size_t bytes;
    bool is_read;                     /* the rest, which waits until an address is found in it */
    LIST_OF(struct code_range) parts; /* by address */
    const char *name;
    struct entry *declaration;
    size_t declared_line;
    struct source_line call;
};

/* The part of `outer` that has the address, or NULL. */
struct code *code_within(const struct code *outer, uint64_t address);

struct debug_file {
    struct dwarf_file *dwarf;
    struct code code;
    struct global_index *globals;
    struct hash_map *types;    /* that read_debug_type has read, by id */
    struct hash_map *typedefs; /* by the id of their type; and each unit that has been searched */
};

/* Without typedefs and qualifiers. */
struct entry *peeled(struct entry *type);
/* NULL unless the type is a pointer to something. */
struct entry *pointee_of(struct entry *type);
/* Of one child of an array type. */
size_t length_of(const struct entry *dimension);

const char *qualified_name(struct entry *entry, bool with_arguments, struct arena *arena);

#endif
