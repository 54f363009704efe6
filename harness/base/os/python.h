/* The hand-over to the Python that draws the report. */
#ifndef HARNESS_BASE_OS_PYTHON_H
#define HARNESS_BASE_OS_PYTHON_H

#include "base/failure.h"

#include <stdbool.h>

struct python_call {
    const char *folder, *package; /* the package is in that folder */
    const char *argument, *input;
};

/* Replaces this process with the Python that Meson found, or the one in CACHEDUEL_PYTHON. Returns
 * only on failure. */
void python_take_over(const struct python_call *call, struct failure *failure);

#endif
