/* The struct's own definition with its members in a new order, and perhaps with some behind a
 * pointer. All else in it stays, so its functions, its bases and pointers to it keep working. */
#ifndef HARNESS_LAYOUT_REDEFINITION_H
#define HARNESS_LAYOUT_REDEFINITION_H

#include "layout/code_text.h"
#include "layout/layout.h"

/* In the code that races. */
#define COLD_POINTER "cd_cold"

/* For the race: replaces tokens of the preprocessed file. It keeps the replacements that are within
 * the members. `further_members` may be empty. */
void redefine_struct(const char **replacements, const struct systems_file *file,
                     const struct item_layout *layout, const char *further_members,
                     struct arena *arena);

/* For the user: what to put in place of some lines of a file. */
struct new_lines {
    const char *file;
    size_t first, last;
    const char *text;
    const char *cold_pointer, *cold_type; /* NULL unless it is a split */
};

struct new_lines show_redefinition(const struct definition *source, const struct item *item,
                                   const struct item_layout *layout, bool is_cpp,
                                   struct arena *arena);

#endif
