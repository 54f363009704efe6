/* The files that come with the program. An installed copy finds them from its own place, so it can
 * be moved as a whole. */
#ifndef HARNESS_BASE_KIT_H
#define HARNESS_BASE_KIT_H

#include "base/os/files.h"

enum kit_part {
    KIT_HEADERS, /* the folder that holds cacheduel/ */
    KIT_STARTERS,
    KIT_VARIANT_SOURCES,
    KIT_PYTHON,    /* the folder that holds the report's package */
    KIT_ASSEMBLER, /* the folder of the `as` that rewrites */
    KIT_TRACED_VARIANTS,
    KIT_RUNTIME, /* the folder of the libraries that traced code is linked with */
};

struct path kit_path(enum kit_part part);

#endif
