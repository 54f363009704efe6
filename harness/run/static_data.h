/* The static arrays of a user's variant, which are its memory as much as its heap is. Only the
 * pages that have been touched count, so an array may be sized for the largest case. */
#ifndef HARNESS_RUN_STATIC_DATA_H
#define HARNESS_RUN_STATIC_DATA_H

#include "platform/elf_file.h"

void static_data_visit(const struct static_data *statics, memory_visitor visit, void *context);
size_t static_data_bytes(const struct static_data *statics);

#endif
