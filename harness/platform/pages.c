#include "pages.h"

#include "storage.h"
#include "system_file.h"

#include <malloc.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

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

static size_t with_guards(size_t bytes) {
    return round_up(size_max(bytes, 1), page_size()) + 2 * page_size();
}

void *pages_map_shared(size_t bytes) {
    char *pages = mmap(NULL, with_guards(bytes), PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED ||
        mprotect(pages + page_size(), size_max(bytes, 1), PROT_READ | PROT_WRITE) != 0) {
        out_of_memory();
    }
    return pages + page_size();
}

void pages_unmap_shared(void *pages, size_t bytes) {
    munmap((char *)pages - page_size(), with_guards(bytes));
}

void pages_unmap(void *pages, size_t bytes) {
    if (pages) {
        munmap(pages, size_max(bytes, 1));
    }
}

size_t malloc_bytes_in_use(void) {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
    struct mallinfo2 usage = mallinfo2();
    return usage.uordblks + usage.hblkhd;
#else
    return 0;
#endif
}

/* The tightest limit of this process's cgroup and those above it. What they use is not taken off,
 * since most of that is file cache that the kernel would give up. */
static double cgroup_limit(void) {
    double limit = system_line_number(
        system_file_line("/sys/fs/cgroup/memory/memory.limit_in_bytes"), INFINITY);
    struct system_line group = system_file_field("/proc/self/cgroup", "0::");
    for (;;) {
        limit =
            fmin(limit, system_line_number(
                            system_file_line("/sys/fs/cgroup%s/memory.max", group.text), INFINITY));
        char *slash = strrchr(group.text, '/');
        if (!slash) {
            return limit;
        }
        *slash = '\0';
    }
}

static double left_under(int resource, const char *usage_key) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return INFINITY;
    }
    return (double)limit.rlim_cur -
           1024 * system_line_number(system_file_field("/proc/self/status", usage_key), 0);
}

size_t available_memory(void) {
    const double assumed_kib = 4 << 20;
    double bytes =
        1024 * system_line_number(system_file_field("/proc/meminfo", "MemAvailable"), assumed_kib);
    bytes = fmin(bytes, cgroup_limit());
    bytes = fmin(bytes, fmin(left_under(RLIMIT_AS, "VmSize"), left_under(RLIMIT_DATA, "VmData")));
    return (size_t)fmax(bytes, 0);
}
