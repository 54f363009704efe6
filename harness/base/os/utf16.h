/* UTF-16 text as UTF-8, by the system's converter. */
#ifndef HARNESS_BASE_OS_UTF16_H
#define HARNESS_BASE_OS_UTF16_H

#include "base/failure.h"

#include <stddef.h>

struct utf16_conversion {
    bool little_endian;
    char *from, *to;
    size_t from_bytes, to_bytes;
};

/* Converts as much as is valid and fits, and advances both sides past it. */
bool utf16_to_utf8(struct utf16_conversion *conversion, struct failure *failure);

#endif
