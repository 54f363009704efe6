/* The hand-over to the Python that draws the report. */
#ifndef HARNESS_BASE_OS_PYTHON_H
#define HARNESS_BASE_OS_PYTHON_H

#include "base/failure.h"

#include <stdbool.h>

struct python_call {
    const char *folder, *package; /* the package is in that folder */
    const char *argument, *input;
};

/* Of the Python in CACHEDUEL_PYTHON, or else the one that Meson found, or on the PATH if this is a
 * cross build. */
bool python_has_modules(struct failure *failure);
/* Replaces this process with it. Returns only on failure. */
void python_take_over(const struct python_call *call, struct failure *failure);

#endif
