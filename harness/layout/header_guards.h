/* What keeps an emitted header right once the game's struct has changed, or is built for another
 * system. A field that has moved, or has another size or kind of number, stops the build. C cannot
 * notice a new field in a hole, so the header keeps the bytes of the holes too. */
#ifndef HARNESS_LAYOUT_HEADER_GUARDS_H
#define HARNESS_LAYOUT_HEADER_GUARDS_H

#include "layout/storage_code.h"

/* Gives the writer a layout with a further array, if the struct has holes. */
void keep_holes(struct storage_writer *writer);

/* These go before and after the storage. `macros` starts the names of theirs. */
void write_own_bytes(struct code *code, const struct storage_writer *writer);
void write_struct_checks(struct code *code, const struct storage_writer *writer,
                         const char *macros);

#endif
