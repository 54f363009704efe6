/* A known count for the one perf counter that needs no PMU. For one thread at a time. */
#ifndef TESTS_TOUCH_PAGES_H
#define TESTS_TOUCH_PAGES_H

#include <sys/mman.h>
#include <unistd.h>

static inline void touch_ten_pages(void) {
    static volatile char *pages;
    size_t page = (size_t)getpagesize();
    if (!pages) {
        pages = mmap(NULL, 10 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    madvise((void *)pages, 10 * page, MADV_DONTNEED);
    for (size_t i = 0; i < 10; i++) {
        pages[i * page] = 1;
    }
}

#endif
