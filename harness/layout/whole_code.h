/* The code that stores whole items for a race: the struct as it is, or with a new definition. */
#ifndef HARNESS_LAYOUT_WHOLE_CODE_H
#define HARNESS_LAYOUT_WHOLE_CODE_H

#include "layout/code_text.h"
#include "layout/layout.h"

struct whole_writer {
    const struct item *item;
    const struct systems_file *file;
    const struct item_layout *layout;
    bool is_on_heap;
};

/* Defines struct cd_layout, cd_item_of, and cd_layout_create, _destroy and _load. */
void write_whole_storage(struct code *code, const struct whole_writer *writer);

/* Defines cd_start_item and cd_fill_item. */
void write_whole_set_up(struct code *code, const struct whole_writer *writer);

#endif
