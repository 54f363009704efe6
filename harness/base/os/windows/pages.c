#include "base/os/pages.h"

#include "base/os/windows/win32.h"

#include <psapi.h>

size_t page_size(void) {
    return SMALL_PAGE;
}

void *pages_map(size_t bytes, bool resident) {
    volatile char *pages =
        VirtualAlloc(NULL, size_max(bytes, 1), MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!pages) {
        return NULL;
    }
    for (size_t i = 0; resident && i < bytes; i += page_size()) {
        pages[i] = 0;
    }
    announce_allocation((void *)pages, bytes);
    return (void *)pages;
}

/* Large pages need a privilege that users do not have. */
void *pages_map_huge(size_t bytes) {
    return pages_map(bytes, false);
}

void pages_prefer_huge(void *context, const void *start, size_t bytes) {
    (void)context, (void)start, (void)bytes;
}

void pages_unmap(void *pages, size_t bytes) {
    (void)bytes;
    if (pages) {
        VirtualFree(pages, 0, MEM_RELEASE);
    }
}

/* A page is in the process's working set from when it is touched. */
void find_resident_pages(const char *first, size_t count, bool *is_resident) {
    PSAPI_WORKING_SET_EX_INFORMATION pages[PAGES_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        pages[i] = (PSAPI_WORKING_SET_EX_INFORMATION){(void *)(first + i * page_size())};
    }
    QueryWorkingSetEx(GetCurrentProcess(), pages, (DWORD)(count * sizeof *pages));
    for (size_t i = 0; i < count; i++) {
        is_resident[i] = pages[i].VirtualAttributes.Valid;
    }
}

void pages_visit_touched(struct memory_range range, memory_visitor visit, void *context) {
    pages_visit_resident(range, visit, context);
}

static const void *known_files[1024]; /* where each is mapped */
static size_t known_file_count;

static bool is_known_file(const void *start) {
    bool found = false;
    for (size_t i = 0; i < known_file_count; i++) {
        found |= known_files[i] == start;
    }
    return found;
}

static bool next_region(MEMORY_BASIC_INFORMATION *region) {
    return VirtualQuery((char *)region->BaseAddress + region->RegionSize, region, sizeof *region);
}

void pages_remember_files(void) {
    known_file_count = 0;
    for (MEMORY_BASIC_INFORMATION region = {0}; next_region(&region);) {
        if (region.Type & (MEM_IMAGE | MEM_MAPPED) && region.BaseAddress == region.AllocationBase &&
            known_file_count < COUNT_OF(known_files)) {
            known_files[known_file_count++] = region.AllocationBase;
        }
    }
}

void pages_visit_process(memory_visitor visit, void *context) {
    MEMORY_BASIC_INFORMATION stack = {0};
    VirtualQuery(&stack, &stack, sizeof stack);
    for (MEMORY_BASIC_INFORMATION region = {0}; next_region(&region);) {
        bool holds_data = region.Protect == PAGE_READWRITE || region.Protect == PAGE_READONLY ||
                          region.Protect == PAGE_WRITECOPY;
        if (region.State == MEM_COMMIT && holds_data &&
            region.AllocationBase != stack.AllocationBase &&
            !is_known_file(region.AllocationBase)) {
            pages_visit_resident((struct memory_range){region.BaseAddress, region.RegionSize},
                                 visit, context);
        }
    }
}

/* To unlock pages that are not locked takes them out of the working set. */
void pages_forget_use(struct memory_range range, bool is_from_file) {
    (void)is_from_file;
    VirtualUnlock((void *)range.start, range.bytes);
}

static void add_bytes(void *total, const void *start, size_t bytes) {
    (void)start;
    *(size_t *)total += bytes;
}

size_t pages_used_bytes(struct memory_range range) {
    size_t total = 0;
    pages_visit_resident(range, add_bytes, &total);
    return total;
}

size_t peak_resident_bytes(void) {
    PROCESS_MEMORY_COUNTERS usage = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &usage, sizeof usage);
    return usage.PeakWorkingSetSize;
}

size_t malloc_bytes_in_use(void) {
    return 0;
}
