/* Source code that is written piece by piece. */
#ifndef HARNESS_LAYOUT_CODE_TEXT_H
#define HARNESS_LAYOUT_CODE_TEXT_H

#include "base/storage.h"

/* Zero is valid and empty. */
struct code {
    struct buffer buffer;
};

__attribute__((format(printf, 2, 3))) void write_code(struct code *code, const char *format, ...);

/* Valid until more is written. */
const char *code_text(const struct code *code);
void code_free(struct code *code);

#endif
