#include "race/worker/cache_state.h"

#include "base/os/cpu.h"
#include "base/storage.h"

static size_t or_assumed(size_t last_cache_bytes) {
    return last_cache_bytes ? last_cache_bytes : (size_t)32 << 20;
}

static void visit_memory(const struct instance *instance, memory_visitor visit) {
    if (instance->copy && !instance->setup.has_company) {
        /* A running thread could unmap what is about to be visited. */
        wait_for_other_threads(&instance->setup.context->team, 1);
        pages_visit_process(visit, NULL); /* a case can take memory from anywhere */
    } else {
        heap_visit(instance->heap, visit, NULL);
        visit_outside_heap(instance->copy, visit, NULL);
    }
    visit_static_data(&instance->statics, visit, NULL);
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
    if (size_max(heap_usage(instance->heap)->footprint, instance->setup.expected_bytes) <=
        2 * or_assumed(instance_request(instance)->effective_cache_bytes)) {
        visit_memory(instance, read_lines);
    }
}

void preload_code(const struct instance *instance) {
    pages_visit_resident(instance->copy->module.code, read_lines, NULL);
}

/* By the reported size, since other guests leave more of it at some times than at others. */
bool crowds_last_cache(size_t bytes, const struct run_request *request) {
    return bytes > or_assumed(request->last_cache_bytes) / 4;
}

bool may_settle_in_last_cache(size_t bytes, const struct run_request *request) {
    return bytes <= 4 * or_assumed(request->last_cache_bytes);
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
