/* Memory straight from the kernel. */
#ifndef HARNESS_PAGES_H
#define HARNESS_PAGES_H

#include <stdbool.h>
#include <stddef.h>

size_t page_size(void);

/* Zeroed pages, or NULL. If `resident`, no later access faults. */
void *pages_map(size_t bytes, bool resident);
/* Zeroed pages, or NULL: huge ones, where the kernel gives them. */
void *pages_map_huge(size_t bytes);
/* The same, for a table that the harness cannot do without. */
__attribute__((returns_nonnull)) void *pages_map_table(size_t bytes);
/* Zeroed pages that child processes write to as well. A guard page on each side stops a variant
 * that runs past its own memory before it can spoil them. */
__attribute__((returns_nonnull)) void *pages_map_shared(size_t bytes);
void pages_unmap_shared(void *pages, size_t bytes);
void pages_unmap(void *pages, size_t bytes);

/* 0 if the C library does not tell. */
size_t malloc_bytes_in_use(void);

#endif
