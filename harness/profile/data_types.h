/* The types that a profile counts by: each with a flat list of fields, found by offset. */
#ifndef HARNESS_PROFILE_DATA_TYPES_H
#define HARNESS_PROFILE_DATA_TYPES_H

#include "base/debug/debug_types.h"
#include "base/hash_map.h"

#include <assert.h>

struct data_field {
    const char *name, *type;
    size_t offset, bytes;
    const char *numbers; /* the C type of its numbers, if it holds only numbers of one type */
    /* What it is an array of, if that is counted as a type of its own: the items of a large array
     * of structs, or the value in a container's node. */
    struct data_type *element;
    text_list parts; /* how code names its first few numbers, if it can: pos.x, pos.y */
};

struct data_type {
    const char *name;
    size_t bytes;
    LIST_OF(struct data_field) fields; /* by offset; none unless it is a struct of the user's */
    bool has_elements;
    const struct debug_type *source; /* NULL for a named array */
    const struct debug_type *item;   /* of a named array, or NULL */
    const struct data_type *value;   /* if it is a library's holder of that, such as a node */
    const struct data_type *family;  /* the base class that it is added up with, or itself */
    size_t labelled_bytes, most_labelled_bytes;
    size_t items, most_items;
    size_t arrays, arrays_at_most_items;
};

/* Set `arena`, and leave the rest zero. */
struct type_table {
    struct arena *arena;
    struct hash_map types;
};

/* Of an array, that of its items. Equal types of different files give the same one. NULL if it has
 * no size. */
struct data_type *intern_type(struct type_table *table, const struct debug_type *type);

/* Data without fields, which is known by a name from the source. */
struct data_type *named_array(struct type_table *table, const char *name, size_t item_bytes);

/* An array of that many has come or, if both are negative, gone. */
void count_items(struct data_type *type, ptrdiff_t arrays, ptrdiff_t items);

/* The field that is there, or the one before the hole. The type must have fields. */
static inline size_t field_at(const struct data_type *type, size_t offset) {
    assert(type->fields.count > 0);
    size_t index = 0;
    for (size_t count = type->fields.count; count > 1; count -= count / 2) {
        index += type->fields.items[index + count / 2].offset <= offset ? count / 2 : 0;
    }
    return index;
}

/* The field at that offset, if it counts as a type of its own. */
static inline const struct data_field *element_at(const struct data_type *type, size_t offset) {
    const struct data_field *field = &type->fields.items[field_at(type, offset)];
    return field->element && offset - field->offset < field->bytes ? field : NULL;
}

/* With the hole after it. */
static inline size_t end_of_field(const struct data_type *type, size_t index) {
    return index + 1 < type->fields.count ? type->fields.items[index + 1].offset : type->bytes;
}

#endif
