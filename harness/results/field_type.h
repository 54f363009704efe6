/* How a member of a record is described to the reader and the writer. */
#ifndef HARNESS_RESULTS_FIELD_TYPE_H
#define HARNESS_RESULTS_FIELD_TYPE_H

#include "base/storage.h"

#include <stdbool.h>
#include <stddef.h>

/* What a member is in C, and which of its values is null in JSON. */
enum type_kind {
    TYPE_TEXT,    /* const char *; NULL */
    TYPE_FIGURE,  /* double; NAN */
    TYPE_COUNT,   /* size_t; 0 */
    TYPE_INTEGER, /* size_t or uint64_t; never null */
    TYPE_INT,     /* int; -1 */
    TYPE_FLAG,    /* bool; never null */
    TYPE_SWITCH,  /* enum switch_state; SWITCH_UNKNOWN */
    TYPE_ENUM,    /* any enum; the value whose name is NULL */
    TYPE_SETTING, /* struct setting_value */
    TYPE_RECORD,  /* a struct */
    TYPE_POINTER, /* to an element; NULL */
    TYPE_LIST,    /* a LIST_OF elements */
    TYPE_MAP,     /* a LIST_OF structs, each a name followed by an element */
};

struct field {
    const char *key;
    size_t offset;
    const struct type *type;
};

struct type {
    enum type_kind kind;
    size_t size;
    const struct type *element;
    const struct field *fields; /* of a record */
    const char *const *names;   /* of an enum's values */
    size_t count;               /* of fields or names */
    size_t unknown_offset;      /* of a record's `unknown` */
    bool nullable;              /* a list without `items`, or a record of nulls, is null itself */
    bool omits_nulls;           /* a record leaves out its null fields */
    bool is_source;             /* a text or list that is read, but always written empty */
};

/* Where the element is in an item of a map. */
#define MAP_ELEMENT_OFFSET sizeof(const char *)

static inline size_t map_item_size(const struct type *element) {
    return round_up(MAP_ELEMENT_OFFSET + element->size, sizeof(const char *));
}

#endif
