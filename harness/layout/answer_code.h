/* The C code by which every layout gives the same answers: all fields without their padding, and
 * the file's globals. */
#ifndef HARNESS_LAYOUT_ANSWER_CODE_H
#define HARNESS_LAYOUT_ANSWER_CODE_H

#include "base/debug/debug_types.h"
#include "layout/code_text.h"
#include "layout/item.h"

/* --- Which bytes of a value hold what, so that values can be compared without their padding. */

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

/* Defines cd_value_spans, cd_value_span_count, cd_used_span_count and cd_answer_globals, for
 * layout_case.h. */
void write_answers(struct code *code, const struct item *item, const debug_variable_list *globals,
                   struct arena *arena);

#endif
