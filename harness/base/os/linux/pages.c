#include "base/os/pages.h"

#include "base/storage.h"
#include "base/text.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *pages_map(size_t bytes, bool resident) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (resident ? MAP_POPULATE : 0);
    harness_is_allocating = true;
    void *pages = mmap(NULL, size_max(bytes, 1), PROT_READ | PROT_WRITE, flags, -1, 0);
    harness_is_allocating = false;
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

void find_resident_pages(const char *first, size_t count, bool *is_resident) {
    unsigned char flags[PAGES_AT_ONCE] = {0};
    mincore((void *)first, count * page_size(), flags);
    for (size_t i = 0; i < count; i++) {
        is_resident[i] = flags[i] & 1;
    }
}

static void visit_mapped_in(void *context, const void *start, size_t bytes) {
    const struct memory_visit *visit = context;
    int page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    uint64_t entries[512];
    const char *first = start, *end = first + bytes;
    size_t index = 0;
    for (const char *at = first; at < end;
         at += page_size(), index = (index + 1) % COUNT_OF(entries)) {
        off_t place = (off_t)((uintptr_t)at / page_size() * sizeof *entries);
        if (index == 0 && pread(page_map, entries, sizeof entries, place) <= 0) {
            break;
        }
        if (!(entries[index] >> 63)) { /* the bit for "present" */
            if (first < at) {
                visit->visit(visit->context, first, (size_t)(at - first));
            }
            first = at + page_size();
        }
    }
    if (first < end) {
        visit->visit(visit->context, first, (size_t)(end - first));
    }
    close(page_map);
}

void pages_visit_touched(struct memory_range range, memory_visitor visit, void *context) {
    pages_visit_resident(range, visit_mapped_in, &(struct memory_visit){visit, context});
}

/* --- The mappings of this process. */

struct mapping {
    struct memory_range range;
    bool holds_data; /* it can be read, and is neither code nor the main stack */
    bool has_file;
};

/* False if the line is another of those in `smaps`. */
static bool parse_mapping(const char *line, struct mapping *mapping) {
    void *start = NULL, *end = NULL;
    char access[5];
    int name = 0;
    if (sscanf(line, "%p-%p %4s %*s %*s %*s %n", &start, &end, access, &name) < 3) {
        return false;
    }
    bool is_kernels =
        text_starts_with(line + name, "[stack") || text_starts_with(line + name, "[v");
    *mapping = (struct mapping){{start, (size_t)((char *)end - (char *)start)},
                                access[0] == 'r' && access[2] != 'x' && !is_kernels,
                                line[name] == '/'};
    return true;
}

/* Without stdio, which would allocate. */
static void visit_lines(const char *path, void (*visit)(void *context, const char *line),
                        void *context) {
    char text[2 * 4096];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = 0;
    for (size_t kept = 0; (count = read(file, text + kept, sizeof text - 1 - kept)) > 0;) {
        text[kept + (size_t)count] = '\0';
        char *line = text;
        for (char *end; (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            visit(context, line);
        }
        kept = strlen(line);
        memmove(text, line, kept);
    }
    close(file);
}

/* Larger ones are a sanitizer's, and would take minutes to go through. */
#define LARGEST_VISITED_MAPPING ((size_t)1 << 38)

static const char *known_files[1024]; /* where each of their mappings starts */
static size_t known_file_count;

static void remember_file(void *context, const char *line) {
    (void)context;
    struct mapping mapping;
    if (parse_mapping(line, &mapping) && mapping.has_file &&
        known_file_count < COUNT_OF(known_files)) {
        known_files[known_file_count++] = mapping.range.start;
    }
}

void pages_remember_files(void) {
    known_file_count = 0;
    visit_lines("/proc/self/maps", remember_file, NULL);
}

static void visit_mapping(void *context, const char *line) {
    const struct memory_visit *visit = context;
    struct mapping mapping;
    if (!parse_mapping(line, &mapping) || !mapping.holds_data ||
        mapping.range.bytes > LARGEST_VISITED_MAPPING) {
        return;
    }
    for (size_t i = 0; mapping.has_file && i < known_file_count; i++) {
        if (known_files[i] == mapping.range.start) {
            return;
        }
    }
    (mapping.has_file ? pages_visit_touched : pages_visit_resident)(mapping.range, visit->visit,
                                                                    visit->context);
}

void pages_visit_process(memory_visitor visit, void *context) {
    visit_lines("/proc/self/maps", visit_mapping, &(struct memory_visit){visit, context});
}

__attribute__((no_sanitize("address"))) static void touch_pages(void *context, const void *start,
                                                                size_t bytes) {
    (void)context;
    for (size_t i = 0; i < bytes; i += page_size()) {
        (void)((const volatile char *)start)[i];
    }
}

void pages_forget_use(struct memory_range range, bool is_from_file) {
    size_t lead = (uintptr_t)range.start % page_size();
    void *start = (void *)(range.start - lead);
    if (is_from_file) {
        pages_visit_resident(range, touch_pages, NULL); /* or one fault would map 16 of them */
    }
    madvise(start, lead + range.bytes, MADV_DONTDUMP); /* makes it a mapping of its own */
    madvise(start, lead + range.bytes, MADV_COLD);
}

struct use_count {
    struct memory_range range;
    bool is_inside;
    size_t bytes;
};

static void add_use(void *context, const char *line) {
    static const char label[] = "Referenced:";
    struct use_count *count = context;
    struct mapping mapping;
    if (text_starts_with(line, label)) {
        count->bytes += count->is_inside ? 1024 * strtoul(line + strlen(label), NULL, 10) : 0;
    } else if (parse_mapping(line, &mapping)) {
        count->is_inside = mapping.range.start < count->range.start + count->range.bytes &&
                           count->range.start < mapping.range.start + mapping.range.bytes;
    }
}

size_t pages_used_bytes(struct memory_range range) {
    struct use_count count = {range};
    visit_lines("/proc/self/smaps", add_use, &count);
    return count.bytes;
}

size_t peak_resident_bytes(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (size_t)usage.ru_maxrss * 1024;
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
