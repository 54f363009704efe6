/* Sorts millions of keys several times faster than qsort. */
#ifndef HARNESS_PATTERNS_SORT_H
#define HARNESS_PATTERNS_SORT_H

#include <stddef.h>
#include <stdint.h>

void sort_keys(uint64_t *keys, size_t count);

#endif
