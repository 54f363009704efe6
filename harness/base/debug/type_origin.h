/* What it takes to compile code that uses a type of a program. */
#ifndef HARNESS_BASE_DEBUG_TYPE_ORIGIN_H
#define HARNESS_BASE_DEBUG_TYPE_ORIGIN_H

#include "base/debug/debug_types.h"

/* The paths are absolute. */
struct type_origin {
    const char *header;          /* that defines it */
    const char *source, *folder; /* a file that uses it, and where that was compiled */
    const char *command;         /* the compiler's name and flags, as far as they were recorded */
    bool is_cpp;
    /* The last of its first members that another struct has too, so that code may cast between the
     * two. Both are NULL unless the first member is itself a struct. */
    const char *last_shared_member, *sharing_struct;
};

/* The type's file must be open. */
struct type_origin origin_of_type(const struct debug_type *type, struct arena *arena);

#endif
