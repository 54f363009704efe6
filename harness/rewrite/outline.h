/* Within this folder: writes the outline that base/outline_format.h describes. */
#ifndef HARNESS_REWRITE_OUTLINE_H
#define HARNESS_REWRITE_OUTLINE_H

#include "rewrite/machine.h"

void write_outline(const struct code_step *steps, size_t count, const struct machine *machine,
                   const struct writer *writer, struct arena *arena);

#endif
