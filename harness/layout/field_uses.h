/* Finds where the systems name a field of an item.
 *
 * The text shows every `->hp`, but not the type on its left. So each gets a name of its own, which
 * only CD_ITEM has, and those that the compiler then refuses belong to something else. */
#ifndef HARNESS_LAYOUT_FIELD_USES_H
#define HARNESS_LAYOUT_FIELD_USES_H

#include "base/failure.h"
#include "layout/systems_file.h"

/* Fills in the file's uses, or notes in the item which line needs the whole struct. */
bool find_field_uses(struct systems_file *file, struct item *item, struct arena *arena,
                     struct failure *failure);

/* Notes in the fields how the file names them. */
void mark_named_fields(const struct systems_file *file, struct arena *arena);

/* The index of the token that names `field`, which is the use's own or contains that. */
size_t token_of_field(const struct field_use *use, const struct item_field *field);

#endif
