#include "race/machine/probe_kernels.h"

#include <assert.h>
#include <stdint.h>

#if defined(__AVX512F__)
typedef uint64_t vector __attribute__((vector_size(64)));
#elif defined(__AVX2__)
typedef uint64_t vector __attribute__((vector_size(32)));
#else
typedef uint64_t vector __attribute__((vector_size(16)));
#endif

enum { BURST = KERNEL_STEP / MOST_STREAMS / sizeof(vector) };

static void read_all(void *data, size_t bytes, size_t streams) {
    assert(bytes % KERNEL_STEP == 0 && MOST_STREAMS % streams == 0);
    const volatile vector *vectors = data;
    size_t total = bytes / sizeof(vector);
    size_t part = total / streams;
    for (size_t first = 0; first < part; first += BURST) {
        for (size_t at = first; at < total; at += part) {
#pragma GCC unroll 16
            for (size_t i = 0; i < BURST; i++) {
                vector loaded = vectors[at + i];
                (void)loaded;
            }
        }
    }
}

static void change_all(void *data, size_t bytes, size_t streams) {
    assert(bytes % KERNEL_STEP == 0 && MOST_STREAMS % streams == 0);
    vector *vectors = data;
    size_t total = bytes / sizeof(vector);
    size_t part = total / streams;
    for (size_t first = 0; first < part; first += BURST) {
        for (size_t at = first; at < total; at += part) {
#pragma GCC unroll 16
            for (size_t i = 0; i < BURST; i++) {
                vectors[at + i] += 1;
            }
        }
    }
}

const struct probe_kernels PROBE_KERNELS = {read_all, change_all};
