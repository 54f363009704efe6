#include "base/os/pages.h"

#include "base/storage.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *pages_map(size_t bytes, bool resident) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (resident ? MAP_POPULATE : 0);
    void *pages = mmap(NULL, size_max(bytes, 1), PROT_READ | PROT_WRITE, flags, -1, 0);
    if (pages == MAP_FAILED) {
        return NULL;
    }
    announce_allocation(pages, bytes);
    return pages;
}

void *pages_map_huge(size_t bytes) {
    void *pages = pages_map(bytes, false);
    if (pages) {
        madvise(pages, bytes, MADV_HUGEPAGE);
    }
    return pages;
}

void *pages_map_table(size_t bytes) {
    void *pages = pages_map_huge(bytes);
    if (!pages) {
        out_of_memory();
    }
    return pages;
}

void pages_prefer_huge(void *context, const void *start, size_t bytes) {
    (void)context;
    size_t lead = (uintptr_t)start % page_size();
    /* Below the break, the pages would stay huge for whoever gets them next. */
    if (bytes >= HUGE_PAGE && start > sbrk(0)) {
        madvise((char *)start - lead, lead + bytes, MADV_HUGEPAGE);
    }
}

void pages_unmap(void *pages, size_t bytes) {
    if (pages) {
        munmap(pages, size_max(bytes, 1));
    }
}

void pages_visit_resident(struct memory_range range, memory_visitor visit, void *context) {
    size_t page = page_size();
    size_t lead = (uintptr_t)range.start % page;
    size_t count = divide_up(lead + range.bytes, page);
    unsigned char *resident = calloc(count + 1, 1);
    if (!resident) {
        out_of_memory();
    }
    mincore((void *)(range.start - lead), count * page, resident);
    for (size_t first = 0, end = 0; first < count; first = ++end) {
        while (resident[end] & 1) {
            end++;
        }
        if (end > first) {
            size_t from = size_max(first * page, lead) - lead;
            visit(context, range.start + from, size_min(end * page - lead, range.bytes) - from);
        }
    }
    free(resident);
}

#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)

/* glibc counts the freed blocks in a thread's cache as used. Once that is full, they are a
 * constant. */
static void fill_thread_cache(void) {
    enum { LARGEST_CACHED = 1032, SIZE_STEP = 16, MORE_THAN_IT_HOLDS = 16 };
    for (size_t bytes = LARGEST_CACHED; bytes > SIZE_STEP; bytes -= SIZE_STEP) {
        void *volatile blocks[MORE_THAN_IT_HOLDS];
        for (size_t i = 0; i < MORE_THAN_IT_HOLDS; i++) {
            blocks[i] = malloc(bytes);
        }
        for (size_t i = 0; i < MORE_THAN_IT_HOLDS; i++) {
            free(blocks[i]);
        }
    }
}

size_t malloc_bytes_in_use(void) {
    fill_thread_cache();
    struct mallinfo2 usage = mallinfo2();
    return usage.uordblks + usage.hblkhd;
}

#else

size_t malloc_bytes_in_use(void) {
    return 0;
}

#endif
