/* Rewrites a compiler's assembly, so that it can record what it does. function.h has the idea, and
 * base/trace_format.h what is recorded. */
#ifndef HARNESS_REWRITE_REWRITER_H
#define HARNESS_REWRITE_REWRITER_H

#include "base/failure.h"
#include "rewrite/function.h"

#include <stdbool.h>
#include <stdio.h>

/* Assembly that a person wrote keeps to none of a compiler's habits, so it is left as it is. */
bool is_from_compiler(const char *assembly);

/* Takes the text apart in place. */
bool rewrite_assembly(char *assembly, struct rewriting_options options, FILE *file,
                      struct failure *failure);

#endif
