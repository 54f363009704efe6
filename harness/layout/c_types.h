/* Spells the types of fields in C.
 *
 * Code that races asks the compiler for the type of each field that a system names, and keeps the
 * others as bytes. A header uses the game's own types where it can include them, and otherwise
 * defines copies. */
#ifndef HARNESS_LAYOUT_C_TYPES_H
#define HARNESS_LAYOUT_C_TYPES_H

#include "layout/code_text.h"
#include "layout/item.h"

struct copied_type {
    const struct debug_type *type;
    const char *name;
    bool is_packed;
};

/* Set the first five, and free `definitions` when done. */
struct type_writer {
    struct arena *arena;
    const char *prefix; /* of every name that it defines */
    bool is_cpp;        /* the language of the struct */
    bool is_for_header;
    const char *cpp_struct; /* its full name, if the header is C++ and includes it; or NULL */

    struct code definitions; /* of the copies, which must come before their use */
    LIST_OF(struct copied_type) copies;
    text_list tags; /* that are taken */
    bool uses_game_types;
};

struct declaration {
    const char *text;
    bool is_exact;        /* the original can be assigned to it, and back */
    bool needs_alignment; /* the type that is spelled has less than the original */
};

/* `declarator` is a name with any `*` and `[]` around it, or only those. */
struct declaration declare_field(struct type_writer *writer, const struct item_field *field,
                                 const char *declarator);

/* What stands before a member to give it that alignment. */
const char *alignment_specifier(const struct type_writer *writer, size_t alignment);

/* Whether a header can include it. */
bool is_game_type(const struct type_writer *writer, const struct debug_type *type);

#endif
