/* The C code that stores items in a layout: its types, its allocation, and the conversion to and
 * from the struct. The race and the emitted header both use it. Only a header gets macros. */
#ifndef HARNESS_LAYOUT_STORAGE_CODE_H
#define HARNESS_LAYOUT_STORAGE_CODE_H

#include "layout/c_types.h"
#include "layout/layout.h"

struct storage_writer {
    struct type_writer types;
    const struct item *item;
    const struct item_layout *layout;
    /* For the comments, which say what uses each field. NULL leaves them out. */
    const struct usage *usage;
    const struct systems_file *file;
    /* Only a header has these: the layout's array for the struct's holes, and in that the hole at
     * its end, if a derived class could be using that. */
    const struct layout_array *holes;
    const struct item_field *tail;
};

/* Defines struct PREFIX, and PREFIX_create, _destroy, _store and _load. */
void write_storage(struct code *code, struct storage_writer *writer);

/* The type that the conversions take, or NULL if they take its bytes. */
const char *included_struct(const struct storage_writer *writer);

/* "hot[i].pos", after a pointer to the struct PREFIX. */
const char *place_expression(const struct layout_array *array, const struct item_field *field,
                             struct arena *arena);

#endif
