/* What lies at an offset in a type of the debug information. */
#ifndef HARNESS_PROFILE_TYPE_PARTS_H
#define HARNESS_PROFILE_TYPE_PARTS_H

#include "base/debug/debug_types.h"

/* Of an array or a std::array. NULL for any other type. */
const struct debug_type *element_of(const struct debug_type *type);

/* A struct or a union with members, and not a library's. A std::pair counts, unless it maps to one.
 */
bool is_users_struct(const struct debug_type *type);

/* Also if they come from different files. Numbers are the same if they are stored alike. */
bool is_same_type(const struct debug_type *a, const struct debug_type *b);

struct type_part {
    const struct debug_type *type;
    size_t offset;
    const char *member; /* its name, if the last step led to a member of the user's */
};

/* To the element or the member at the offset. False at a number or a hole, and where members of a
 * union overlap. An array at the end of a struct may run on past that end. */
bool step_into(struct type_part *part);

/* Some of the bytes of a type. */
struct type_span {
    const struct debug_type *type;
    size_t from, to;
};

/* Whether any of the outer bytes is one of the inner ones, in a member, an element or a base. */
bool holds_type(struct type_span outer, struct type_span inner, bool must_be_element);

#endif
