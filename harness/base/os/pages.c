#include "base/os/pages.h"

#include "base/storage.h"

#include <stdint.h>

void *pages_map_table(size_t bytes) {
    void *pages = pages_map_huge(bytes);
    if (!pages) {
        out_of_memory();
    }
    return pages;
}

/* It allocates nothing, since the range may be malloc's heap. */
void pages_visit_resident(struct memory_range range, memory_visitor visit, void *context) {
    size_t page = page_size();
    size_t lead = (uintptr_t)range.start % page;
    size_t count = divide_up(lead + range.bytes, page);
    bool is_resident[PAGES_AT_ONCE];
    for (size_t i = 0, first = 0; i <= count; i++) {
        if (i < count && i % PAGES_AT_ONCE == 0) {
            find_resident_pages(range.start - lead + i * page, size_min(count - i, PAGES_AT_ONCE),
                                is_resident);
        }
        if (i < count && is_resident[i % PAGES_AT_ONCE]) {
            continue;
        }
        if (i > first) {
            size_t from = size_max(first * page, lead) - lead;
            visit(context, range.start + from, size_min(i * page - lead, range.bytes) - from);
        }
        first = i + 1;
    }
}
