/* The user's struct as a tree of fields. A leaf is the least that a layout can move: it is a field
 * that has no members, or that the systems use as a whole. */
#ifndef HARNESS_LAYOUT_ITEM_H
#define HARNESS_LAYOUT_ITEM_H

#include "base/debug/debug_types.h"
#include "base/storage.h"
#include "base/text.h"

enum { FIELD_COUNT_LIMIT = 256, LEAF_LIMIT = 512, ITEM_BYTES_LIMIT = 64 << 10 };

typedef LIST_OF(struct item_field *) item_field_list;

struct item_field {
    const char
        *member; /* its name in its parent; NULL for a run of bit-fields or an anonymous union */
    const char *path;       /* "pos.x"; without a name of its own, that of its first member */
    const char *identifier; /* "pos_x", which is unique, and no keyword of C or C++ */
    const struct debug_type *type;
    size_t offset, bytes;
    size_t alignment;
    bool is_overaligned; /* more than its type is */
    bool is_private;
    bool is_movable; /* within the struct's own definition */

    struct item_field *parent; /* NULL for the struct itself */
    item_field_list children;  /* a leaf has none, once the leaves have been chosen */
    size_t first_leaf, leaf_count;

    /* What the systems' text says. */
    bool is_named;
    text_list named_members; /* if it has no name of its own */
    const char *whole_use;   /* FILE:LINE that names it and none of its members, or NULL */
};

struct item {
    const char *name; /* as C spells its type */
    struct item_field root;
    item_field_list leaves;
    /* Why its fields cannot be put in several arrays, or NULL. */
    const char *needs_whole;
    size_t pinned_bytes;               /* members that start within them stay where they are */
    const struct item_field *pointing; /* a field that can point to an item, or NULL */
};

/* Give it its name first. */
bool item_from_type(struct item *item, const struct debug_type *type, bool has_destructor,
                    struct arena *arena, struct failure *failure);

/* The child that is called so, or that has no name and holds a member which is. Or NULL. */
struct item_field *field_member(const struct item_field *parent, const char *name);

/* The path that a member of `parent` has. */
const char *path_in(const struct item_field *parent, const char *name, struct arena *arena);

/* Whether code outside the class can name it by its path. */
bool is_nameable(const struct item_field *field);

/* Whether layouts can be compared by it. A reference and a vtable pointer cannot be named as data.
 */
bool has_value(const struct item_field *field);
bool is_bit_field_run(const struct item_field *field);
/* Its own, or those of its members if it has none. */
void add_field_names(const struct item_field *field, text_list *names, struct arena *arena);

/* With all that come before it. */
void pin_field(struct item *item, const struct item_field *field);

/* Whether a value of that type holds an item. */
bool holds_item(const struct debug_type *type, const struct item *item);

/* Once it is known what the systems name. It may be called again when the item `needs_whole`. */
void item_choose_leaves(struct item *item, struct arena *arena);

/* Why no layout splits a field that has members, or NULL. */
const char *why_kept_whole(const struct item_field *field, struct arena *arena);

/* Its path, or those of all its members if it has no name. */
const char *field_title(const struct item_field *field, struct arena *arena);

/* `wanted` as an identifier that is no keyword and is not yet `taken`, which it then is. */
const char *claim_identifier(const char *wanted, text_list *taken, struct arena *arena);

#endif
