/* Text that people give in place of a table: JSON, or an engine's whole log. */
#ifndef HARNESS_INPUT_OTHER_TEXT_H
#define HARNESS_INPUT_OTHER_TEXT_H

#include "input/layout.h"

/* For lines that could not be read as a table. If they are one of those, returns true, and
 * `failure` says how to make a table of them. */
bool name_other_kind_of_text(const struct sampled_line *lines, size_t count,
                             struct failure *failure);

#endif
