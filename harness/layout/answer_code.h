/* The C code by which every layout gives the same answers: all fields, and the file's globals. */
#ifndef HARNESS_LAYOUT_ANSWER_CODE_H
#define HARNESS_LAYOUT_ANSWER_CODE_H

#include "layout/code_text.h"
#include "layout/item.h"

/* Defines cd_value_spans, cd_value_span_count, cd_used_span_count and cd_answer_globals, for
 * layout_case.h. */
void write_answers(struct code *code, const struct item *item, const debug_variable_list *globals,
                   struct arena *arena);

#endif
