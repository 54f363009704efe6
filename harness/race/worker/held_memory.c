#include "race/worker/held_memory.h"

#include "base/storage.h"

void visit_static_data(const struct static_data *statics, memory_visitor visit, void *context) {
    for (size_t i = 0; i < statics->count; i++) {
        pages_visit_resident(statics->sections[i], visit, context);
    }
}

/* Zeros at either end are most likely the rest of a page, or another case's array. */
__attribute__((no_sanitize("address"))) static void
add_written_bytes(void *total, const void *start, size_t bytes) {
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
    visit_static_data(statics, add_written_bytes, &total);
    return total;
}

struct visit {
    memory_visitor visit;
    void *context;
};

static void visit_resident(void *context, const void *start, size_t bytes) {
    const struct visit *visit = context;
    pages_visit_resident((struct memory_range){start, bytes}, visit->visit, visit->context);
}

static void visit_mapped(const struct case_copy *copy, memory_visitor visit, void *context) {
    malloc_heap_visit_outside(copy->heap, OUTSIDE_MAPPED, visit_resident,
                              &(struct visit){visit, context});
}

void visit_outside_heap(const struct instance *instance, memory_visitor visit, void *context) {
    if (instance->copy) {
        visit_mapped(instance->copy, visit, context);
        malloc_heap_visit_outside(instance->copy->heap, OUTSIDE_THREAD_LOCAL, visit, context);
    }
}

static void add_bytes(void *total, const void *start, size_t bytes) {
    (void)start;
    *(size_t *)total += bytes;
}

size_t bytes_outside_heap(const struct instance *instance) {
    size_t total = 0;
    if (instance->copy) {
        visit_mapped(instance->copy, add_bytes, &total);
        /* The loader clears it, so all its pages have been touched. */
        malloc_heap_visit_outside(instance->copy->heap, OUTSIDE_THREAD_LOCAL, add_written_bytes,
                                  &total);
    }
    return total;
}

static void watch_range(void *context, const void *start, size_t bytes) {
    struct case_copy *copy = context;
    struct memory_range *range = buffer_append(&copy->constructed, sizeof *range);
    *range = (struct memory_range){start, bytes};
    pages_forget_use(*range, false);
}

void watch_use_of_globals(struct case_copy *copy) {
    copy->constructed_bytes = heap_usage(copy->heap->heap)->bytes;
    visit_mapped(copy, add_bytes, &copy->constructed_bytes);
    visit_mapped(copy, watch_range, copy);
    heap_visit(copy->heap->heap, watch_range, copy);
    for (size_t i = 0; i < copy->statics.count; i++) {
        pages_forget_use(copy->statics.sections[i], true);
    }
}

struct held_bytes count_held_bytes(const struct instance *instance) {
    const struct case_copy *copy = instance->copy;
    if (!copy) {
        return (struct held_bytes){static_data_bytes(&instance->statics)};
    }
    struct held_bytes held = {bytes_outside_heap(instance), copy->constructed_bytes};
    const struct memory_range *constructed = copy->constructed.data;
    for (size_t i = 0; i < copy->constructed.used / sizeof *constructed; i++) {
        held.unused_in_heap -= size_min(held.unused_in_heap, pages_used_bytes(constructed[i]));
    }
    size_t used[COUNT_OF(copy->statics.sections)];
    for (size_t i = 0; i < copy->statics.count; i++) {
        used[i] = pages_used_bytes(copy->statics.sections[i]);
    }
    for (size_t i = 0; i < copy->statics.count; i++) {
        struct static_data section = {{copy->statics.sections[i]}, 1};
        held.beside_heap += size_min(used[i], static_data_bytes(&section));
    }
    return held;
}
