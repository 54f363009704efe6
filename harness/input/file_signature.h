/* What a file is, when it is not the text that was expected. */
#ifndef HARNESS_INPUT_FILE_SIGNATURE_H
#define HARNESS_INPUT_FILE_SIGNATURE_H

#include <stddef.h>

/* From its first bytes: what it is and what to do, or NULL if it may be text. */
const char *describe_other_format(const char *start, size_t size);

#endif
