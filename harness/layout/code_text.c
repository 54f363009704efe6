#include "layout/code_text.h"

#include <stdarg.h>
#include <stdio.h>

void write_code(struct code *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(buffer_append(&code->buffer, size), size, format, arguments);
    va_end(arguments);
    code->buffer.used--; /* the next piece overwrites the terminator */
}

const char *code_text(const struct code *code) {
    return code->buffer.data ? code->buffer.data : "";
}

void code_free(struct code *code) {
    buffer_free(&code->buffer);
}
