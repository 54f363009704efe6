/* What makes two results files less comparable than they look. */
#ifndef HARNESS_COMPARE_WARNINGS_H
#define HARNESS_COMPARE_WARNINGS_H

#include <jansson.h>

/* On standard error. */
void warn_of_differences(const json_t *old, const json_t *fresh);

#endif
