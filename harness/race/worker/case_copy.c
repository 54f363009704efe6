#include "race/worker/case_copy.h"

#include "base/storage.h"
#include "race/catalog/plugins.h"
#include "race/worker/supervisor.h"

void case_copy_enter(struct case_copy *copy) {
    rand_state_resume(&copy->rand);
    malloc_heap_select(copy->heap);
}

void case_copy_leave(void) {
    malloc_heap_select(NULL);
}

struct case_copy *case_copy_create(const struct cd_variant *variant, const char *file,
                                   struct malloc_heap *heap, uint64_t seed) {
    const char *timed = library_of(variant)->file;
    struct case_copy *copy = must_allocate(1, sizeof *copy);
    copy->variant = *variant;
    copy->heap = heap;
    rand_state_start(&copy->rand, (unsigned)seed);
    if (!timed || !heap) {
        copy->statics = library_of(variant)->statics;
        return copy;
    }
    struct failure failure;
    case_copy_enter(copy); /* what the constructors of its globals allocate is its own too */
    bool loaded =
        load_own_copy(variant, file ? file : timed, &copy->module, &copy->variant, &failure);
    case_copy_leave();
    if (!loaded) {
        supervisor_stop(reason_with_text(REASON_COPY_NOT_LOADED, failure.text));
    }
    heap->is_loaded = true;
    copy->statics = find_static_data(&copy->module);
    return copy;
}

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

static void visit_touched(void *context, const void *start, size_t bytes) {
    const struct memory_visit *visit = context;
    pages_visit_touched((struct memory_range){start, bytes}, visit->visit, visit->context);
}

static void visit_mapped(const struct case_copy *copy, memory_visitor visit, void *context) {
    malloc_heap_visit_outside(copy->heap, OUTSIDE_MAPPED, visit_touched,
                              &(struct memory_visit){visit, context});
}

void visit_outside_heap(const struct case_copy *copy, memory_visitor visit, void *context) {
    if (copy) {
        visit_mapped(copy, visit, context);
        malloc_heap_visit_outside(copy->heap, OUTSIDE_THREAD_LOCAL, visit, context);
    }
}

static void add_bytes(void *total, const void *start, size_t bytes) {
    (void)start;
    *(size_t *)total += bytes;
}

size_t bytes_outside_heap(const struct case_copy *copy) {
    size_t total = 0;
    if (copy) {
        visit_mapped(copy, add_bytes, &total);
        /* The loader clears it, so all its pages have been touched. */
        malloc_heap_visit_outside(copy->heap, OUTSIDE_THREAD_LOCAL, add_written_bytes, &total);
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
    heap_start_new_page(copy->heap->heap);
    for (size_t i = 0; i < copy->statics.count; i++) {
        pages_forget_use(copy->statics.sections[i], true);
    }
}

struct held_bytes count_held_bytes(const struct case_copy *copy) {
    struct held_bytes held = {bytes_outside_heap(copy), copy->constructed_bytes};
    const struct memory_range *constructed = copy->constructed.data;
    for (size_t i = 0; i < copy->constructed.used / sizeof *constructed; i++) {
        held.unused -= size_min(held.unused, pages_used_bytes(constructed[i]));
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
