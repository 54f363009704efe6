/* Finds where the systems name a field of an item.
 *
 * The text shows every `->hp`, but not the type on its left. So each gets a name of its own, which
 * only CD_ITEM has, and those that the compiler then refuses belong to something else. */
#ifndef HARNESS_LAYOUT_FIELD_USES_H
#define HARNESS_LAYOUT_FIELD_USES_H

#include "base/failure.h"
#include "layout/systems_file.h"

/* Fills in the file's uses. A line that needs the whole struct is a failure. */
bool find_field_uses(struct systems_file *file, const struct item *item, struct arena *arena,
                     struct failure *failure);

/* Notes in the fields how the file names them. */
void mark_named_fields(const struct systems_file *file, struct arena *arena);

/* The index of the token that names `field`, which is the use's own or contains that. */
size_t token_of_field(const struct field_use *use, const struct item_field *field);

/* The first line of a compiler's log that is an error, or the empty text. */
struct sentence first_error_in(const char *log);

#endif
