/* Memory straight from the kernel. */
#ifndef HARNESS_BASE_OS_PAGES_H
#define HARNESS_BASE_OS_PAGES_H

#include <stdbool.h>
#include <stddef.h>

size_t page_size(void);

/* Zeroed pages, or NULL. If `resident`, no later access faults. */
void *pages_map(size_t bytes, bool resident);
/* Zeroed pages, or NULL: huge ones, where the kernel gives them. */
void *pages_map_huge(size_t bytes);
/* The same, for a table that the harness cannot do without. */
__attribute__((returns_nonnull)) void *pages_map_table(size_t bytes);
/* A memory_visitor for a new block from malloc: a large one then takes far fewer page faults. */
void pages_prefer_huge(void *context, const void *start, size_t bytes);
void pages_unmap(void *pages, size_t bytes);

struct memory_range {
    const char *start;
    size_t bytes;
};

typedef void (*memory_visitor)(void *context, const void *start, size_t bytes);

/* The context of a visitor that passes some of what it is shown on to another. */
struct memory_visit {
    memory_visitor visit;
    void *context;
};

/* Within base/os/: which of so many pages the next function visits. */
enum { PAGES_AT_ONCE = 1024 };
void find_resident_pages(const char *first, size_t count, bool *is_resident);

/* Visits the parts of a range that have been touched, or that are backed by a file. */
void pages_visit_resident(struct memory_range range, memory_visitor visit, void *context);

/* Of a mapping: only the parts that this process has touched, and in a file their neighbours. */
void pages_visit_touched(struct memory_range range, memory_visitor visit, void *context);
/* The same for all the data of this process, but for its main stack and the files that were mapped
 * when pages_remember_files was called. */
void pages_visit_process(memory_visitor visit, void *context);
void pages_remember_files(void);

void pages_forget_use(struct memory_range range, bool is_from_file);
/* Of the pages that were read or written since pages_forget_use. */
size_t pages_used_bytes(struct memory_range range);

/* The most memory that this process has had at once. */
size_t peak_resident_bytes(void);

/* Plus a constant. 0 if the C library does not tell. */
size_t malloc_bytes_in_use(void);

#endif
