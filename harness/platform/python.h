/* The hand-over to Python, for charts. */
#ifndef HARNESS_PYTHON_H
#define HARNESS_PYTHON_H

#include "failure.h"

#include <stddef.h>

/* Replaces this process with a Python that has `modules` (as in an import statement), running the
 * package in `folder`. Returns only on failure. */
void python_take_over(const char *modules, const char *folder, const char *package,
                      const char *const *arguments, size_t count, struct failure *failure);

#endif
