/* The allocators that only Windows has. */
#include "blocks.h"

/* Windows's heap chooses places at random, which no filler can undo. */
void cd_settle_heap_phase(size_t bytes, unsigned number) {
    (void)bytes, (void)number;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the C library's
HOOK(void *, _aligned_malloc, size_t bytes, size_t alignment) {
    return cd_note_allocation(real__aligned_malloc(bytes, alignment), bytes);
}

HOOK(void *, _aligned_realloc, void *block, size_t bytes, size_t alignment) {
    cd_note_free(block);
    return cd_note_allocation(real__aligned_realloc(block, bytes, alignment), bytes);
}

HOOK(void, _aligned_free, void *block) {
    cd_note_free(block);
    real__aligned_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)

HOOK(void *, HeapAlloc, HANDLE heap, DWORD flags, size_t bytes) {
    return cd_note_allocation(real_HeapAlloc(heap, flags, bytes), bytes);
}

HOOK(void *, HeapReAlloc, HANDLE heap, DWORD flags, void *block, size_t bytes) {
    cd_note_free(block);
    return cd_note_allocation(real_HeapReAlloc(heap, flags, block, bytes), bytes);
}

HOOK(BOOL, HeapFree, HANDLE heap, DWORD flags, void *block) {
    cd_note_free(block);
    return real_HeapFree(heap, flags, block);
}

/* To commit pages that are reserved makes no new block. */
HOOK(void *, VirtualAlloc, void *at, size_t bytes, DWORD kind, DWORD access) {
    void *pages = real_VirtualAlloc(at, bytes, kind, access);
    cd_note_allocation(!at || kind & MEM_RESERVE ? pages : NULL, bytes);
    if (pages && kind & MEM_LARGE_PAGES) {
        cd_note_huge_pages(pages, bytes);
    }
    return pages;
}

HOOK(BOOL, VirtualFree, void *pages, size_t bytes, DWORD kind) {
    cd_note_free(kind & MEM_RELEASE ? pages : NULL);
    return real_VirtualFree(pages, bytes, kind);
}
