#include "eviction.h"

#include "cpu.h"
#include "storage.h"

/* Erratic, since replacement policies resist being swept; so only where nothing better exists. */
static void sweep_buffer(size_t last_cache_bytes) {
    static struct buffer buffer;
    size_t bytes = 3 * (last_cache_bytes ? last_cache_bytes : (size_t)32 << 20);
    volatile unsigned char *lines = buffer_reserve(&buffer, bytes, 1);
    for (size_t i = 0; i < bytes; i += CD_CACHE_LINE) {
        lines[i]++;
    }
}

void evict(const struct heap *heap, size_t last_cache_bytes) {
    if (cpu_flush_instruction()) {
        heap_visit(heap, cpu_flush);
    } else {
        sweep_buffer(last_cache_bytes);
    }
}

const char *eviction_method(void) {
    return cpu_flush_instruction() ? cpu_flush_instruction() : "buffer sweep";
}
