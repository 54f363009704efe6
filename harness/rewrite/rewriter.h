/* Rewrites a compiler's assembly, so that it can record what it does. function.h has the idea, and
 * base/trace_format.h what is recorded. */
#ifndef HARNESS_REWRITE_REWRITER_H
#define HARNESS_REWRITE_REWRITER_H

#include "base/failure.h"
#include "rewrite/function.h"

#include <stdbool.h>

/* `from` may be NULL for standard input. Assembly that a person wrote keeps to none of a compiler's
 * habits, so it is left as it is. Any other fails without a machine, and leaves `failure` as it is.
 */
bool rewrite_file(const char *from, const char *to, struct rewriting_options options,
                  struct failure *failure);

#endif
