/* Finds the declarations of the struct's own data members in the text that defines it. The debug
 * information has their names, so this needs only a little of the grammar. */
#ifndef HARNESS_LAYOUT_DEFINITION_H
#define HARNESS_LAYOUT_DEFINITION_H

#include "layout/item.h"
#include "layout/tokens.h"

/* One declarator, as `*b[2]` in `const int a, *b[2];`. All but its text are indices of tokens. */
struct member_text {
    struct item_field *field; /* a run of bit-fields has several of these */
    size_t start, semicolon;  /* of its statement */
    size_t specifiers_end;    /* of what it shares with the others in that statement */
    size_t from, to;
    const char *access;  /* public, protected or private */
    bool is_conditional; /* within #if */
};

struct definition {
    token_list tokens; /* of the whole text */
    LIST_OF(struct member_text) members;
};

/* In preprocessed text. It has no members if it is not found. */
struct definition find_definition(token_list tokens, const struct item *item, struct arena *arena);

/* The same in the user's own file, with its macros and comments. If that shows none of the members,
 * as when a macro declares them all, it is `preprocessed` again. */
struct definition find_in_source(const struct definition *preprocessed, const struct item *item,
                                 struct arena *arena);

/* Marks the members that both show, and that are neither pinned nor conditional. */
void mark_movable_members(const struct definition *preprocessed, const struct definition *source,
                          struct item *item);

#endif
