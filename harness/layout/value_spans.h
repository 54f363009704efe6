/* Which bytes of a value hold what, so that values can be compared without their padding. */
#ifndef HARNESS_LAYOUT_VALUE_SPANS_H
#define HARNESS_LAYOUT_VALUE_SPANS_H

#include "platform/debug_types.h"

/* As enum cd_value_span_type in layout_case.h. */
enum span_type { SPAN_BYTES, SPAN_FLOATS, SPAN_DOUBLES, SPAN_POINTERS, SPAN_TYPE_COUNT };

struct span {
    enum span_type type;
    size_t offset, bytes;
    unsigned char mask; /* of the bits in each byte that hold a value */
};

typedef LIST_OF(struct span) span_list;

/* A union is bytes, apart from those that may hold a pointer, which are left out. */
span_list spans_of(const struct debug_type *type, struct arena *arena);

#endif
