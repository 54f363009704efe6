#include "race/worker/cache_state.h"

#include "base/os/cpu.h"
#include "base/storage.h"

static void static_data_visit(const struct static_data *statics, memory_visitor visit,
                              void *context) {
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

static size_t or_assumed(size_t last_cache_bytes) {
    return last_cache_bytes ? last_cache_bytes : (size_t)32 << 20;
}

static void visit_memory(const struct instance *instance, memory_visitor visit) {
    heap_visit(instance->heap, visit, NULL);
    static_data_visit(&instance->statics, visit, NULL);
}

/* Between the blocks too, which ASan would object to. */
__attribute__((no_sanitize("address"))) static void read_lines(void *context, const void *start,
                                                               size_t bytes) {
    (void)context;
    for (size_t i = 0; i < bytes; i += CD_CACHE_LINE) {
        (void)((const volatile char *)start)[i];
    }
}

void preload(const struct instance *instance) {
    if (heap_usage(instance->heap)->footprint <=
        2 * or_assumed(instance_request(instance)->effective_cache_bytes)) {
        visit_memory(instance, read_lines);
    }
}

/* By the reported size, since other guests leave more of it at some times than at others. */
bool settles_slowly(size_t bytes, const struct run_request *request) {
    size_t last_cache = or_assumed(request->last_cache_bytes);
    return bytes > last_cache / 8 && bytes <= last_cache;
}

/* Evicts all memory. Erratic, since replacement policies resist a scan; so only where nothing
 * better exists. */
static void thrash_caches(size_t last_cache_bytes) {
    static struct buffer buffer;
    size_t bytes = 3 * or_assumed(last_cache_bytes);
    volatile unsigned char *lines = buffer_reserve(&buffer, bytes, 1);
    for (size_t i = 0; i < bytes; i += CD_CACHE_LINE) {
        lines[i]++;
    }
}

static void flush_lines(void *context, const void *start, size_t bytes) {
    (void)context;
    cpu_flush(start, bytes);
}

void evict(const struct instance *instance) {
    if (instance->setup.thrashes || !cpu_flush_instruction()) {
        thrash_caches(instance_request(instance)->last_cache_bytes);
    }
    visit_memory(instance, flush_lines);
}
