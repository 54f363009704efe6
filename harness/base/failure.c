#include "base/failure.h"

#include <stdarg.h>
#include <stdio.h>

void describe_failure(struct failure *failure, const char *format, ...) {
    /* Formatted apart, so that a new message may quote the old one. */
    struct failure described;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(described.text, sizeof described.text, format, arguments);
    va_end(arguments);
    *failure = described;
}
