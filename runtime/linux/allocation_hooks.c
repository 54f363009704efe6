/* The allocators that only Linux has. */
#include "blocks.h"

#include <sys/mman.h>

HOOK(void *, aligned_alloc, size_t alignment, size_t bytes) {
    cd_prepare_heap(bytes);
    return cd_note_allocation(real_aligned_alloc(alignment, bytes), bytes);
}

HOOK(void *, memalign, size_t alignment, size_t bytes) {
    cd_prepare_heap(bytes);
    return cd_note_allocation(real_memalign(alignment, bytes), bytes);
}

HOOK(int, posix_memalign, void **block, size_t alignment, size_t bytes) {
    cd_prepare_heap(bytes);
    int error = real_posix_memalign(block, alignment, bytes);
    cd_note_allocation(error ? NULL : *block, bytes);
    return error;
}

/* The request counts even where this system refuses it, so that all machines give one profile. */
HOOK(int, madvise, void *pages, size_t bytes, int advice) {
    if (advice == MADV_HUGEPAGE) {
        cd_note_huge_pages(pages, bytes);
    }
    return real_madvise(pages, bytes, advice);
}

#define MAPPING_HOOK(name)                                                                         \
    HOOK(void *, name, void *at, size_t bytes, int access, int flags, int file, off_t offset) {    \
        void *pages = real_##name(at, bytes, access, flags, file, offset);                         \
        cd_note_allocation(pages == MAP_FAILED ? NULL : pages, bytes);                             \
        if (pages != MAP_FAILED && flags & MAP_HUGETLB) {                                          \
            cd_note_huge_pages(pages, bytes);                                                      \
        }                                                                                          \
        return pages;                                                                              \
    }

MAPPING_HOOK(mmap)
MAPPING_HOOK(mmap64)

HOOK(int, munmap, void *pages, size_t bytes) {
    cd_note_partial_free(pages, (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES);
    return real_munmap(pages, bytes);
}
