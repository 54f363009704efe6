/* Within this folder: the DWARF of an ELF or PE file, as a tree of entries that is read on demand.
 *
 * Entries and texts last until the file is closed. What is damaged counts as absent, and every
 * function takes NULL for an entry that has nothing, so that calls can be chained. */
#ifndef HARNESS_BASE_DEBUG_ENTRIES_H
#define HARNESS_BASE_DEBUG_ENTRIES_H

#include "base/arena.h"
#include "base/debug/libdwarf_versions.h"
#include "base/storage.h"

struct entry_list {
    struct entry *items;
    size_t count;
};

struct entry {
    uint64_t id; /* its offset in the section */
    int tag;
    bool has_read_children;
    struct entry *parent; /* NULL for that of a unit */
    struct entry_list children;
    struct unit *unit;
    Dwarf_Die die;
};

/* What one source file was compiled to. */
struct unit {
    struct dwarf_file *file;
    struct entry *entry;
    const char *name, *folder;
    int version;
    uint64_t base_address;
    struct line_table *lines;
};

struct dwarf_file {
    struct entry_list units;
    struct arena arena;
    struct buffer siblings;
    Dwarf_Debug debug;
    Dwarf_Error error;
};

/* NULL if it has no units. */
struct dwarf_file *open_dwarf_file(const char *path);
void close_dwarf_file(struct dwarf_file *file);

/* Calls a function of libdwarf, adding its last argument: without that, an error would abort. */
#define SUCCEEDS(file, function, ...) has_succeeded(file, function(__VA_ARGS__, &(file)->error))
bool has_succeeded(struct dwarf_file *file, int result);

/* --- The tree. */

struct entry *entry_at(const struct dwarf_file *file, uint64_t id);
struct entry *first_child(struct entry *parent);
struct entry *next_sibling(struct entry *child);
struct entry *find_child(struct entry *parent, int tag);

// NOLINTBEGIN(bugprone-macro-parentheses): it takes a name
#define FOR_EACH_CHILD(child, parent)                                                              \
    for (struct entry *child = first_child(parent); child; child = next_sibling(child))
// NOLINTEND(bugprone-macro-parentheses)

static inline uint64_t id_of(const struct entry *entry) {
    return entry ? entry->id : 0;
}

static inline int tag_of(const struct entry *entry) {
    return entry ? entry->tag : 0;
}

/* --- Attributes of the entry itself: 0 or NULL if it lacks them. */

bool has_attribute(const struct entry *entry, int name);
uint64_t number_of(const struct entry *entry, int name);
uint64_t address_of(const struct entry *entry, int name);
const char *text_of(const struct entry *entry, int name);
struct entry *follow(const struct entry *entry, int name);

/* 0 unless the whole variable is at one fixed address. */
uint64_t fixed_address_of(const struct entry *variable);

/* --- What a definition or an inlined copy leaves to its declaration. */

/* References go no further than this, unless damage has made a circle of them. */
enum { CHAIN_LIMIT = 64 };

/* One step towards the declaration. */
struct entry *origin_of(const struct entry *entry);
/* The entry itself, if it has no other. */
struct entry *declaration_of(struct entry *entry);
/* The first on the way there that has the attribute. */
const struct entry *holder_of(const struct entry *entry, int name);
const char *name_of(const struct entry *entry);
struct entry *type_of(const struct entry *entry);

/* --- Addresses. */

struct address_range {
    uint64_t start, end;
};

typedef LIST_OF(struct address_range) range_list;

/* Those of a unit, function, inlined call or block, without any that the linker discarded. */
range_list ranges_of(const struct entry *entry, struct arena *arena);

/* An address from a unit's table has become a DW_OP_addr. The operand of a DW_OP_entry_value is the
 * code of its one operation. */
struct dwarf_operation {
    unsigned code;
    uint64_t operand;
};

struct dwarf_expression {
    struct address_range range; /* zeros if it holds everywhere */
    LIST_OF(struct dwarf_operation) operations;
};

typedef LIST_OF(struct dwarf_expression) expression_list;

/* Of an attribute such as DW_AT_location. */
expression_list expressions_of(const struct entry *entry, int name, struct arena *arena);

/* Linkers move the code that they discard to one end of the address space. */
static inline bool is_discarded(uint64_t address) {
    return address <= 1 || address >= UINT64_MAX - 1;
}

static inline bool is_c_unit(const struct unit *unit) {
    uint64_t language = number_of(unit->entry, DW_AT_language);
    return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

#endif
