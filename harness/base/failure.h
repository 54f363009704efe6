/* The cause of an error, in words for the user. */
#ifndef HARNESS_BASE_FAILURE_H
#define HARNESS_BASE_FAILURE_H

#include "base/text.h"

struct failure {
    char text[SENTENCE_SIZE];
};

__attribute__((format(printf, 2, 3))) void describe_failure(struct failure *failure,
                                                            const char *format, ...);

/* Evaluates to false, for `return FAIL(...)`. */
#define FAIL(...) (describe_failure(__VA_ARGS__), false)

#endif
