/* Within this folder: writes the outline that base/outline_format.h describes. */
#ifndef HARNESS_REWRITE_OUTLINE_H
#define HARNESS_REWRITE_OUTLINE_H

#include "rewrite/function.h"

void write_outline(const struct function *function, const struct machine *machine,
                   const struct writer *writer, struct arena *arena);

#endif
