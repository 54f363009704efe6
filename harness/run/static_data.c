#include "run/static_data.h"

void static_data_visit(const struct static_data *statics, memory_visitor visit, void *context) {
    for (size_t i = 0; i < statics->count; i++) {
        pages_visit_resident(statics->sections[i], visit, context);
    }
}

/* Zeros at either end are most likely the rest of a page. */
static void add_bytes(void *total, const void *start, size_t bytes) {
    const char *first = start;
    const char *end = first + bytes;
    while (first < end && *first == 0) {
        first++;
    }
    while (first < end && end[-1] == 0) {
        end--;
    }
    *(size_t *)total += (size_t)(end - first);
}

size_t static_data_bytes(const struct static_data *statics) {
    size_t total = 0;
    static_data_visit(statics, add_bytes, &total);
    return total;
}
