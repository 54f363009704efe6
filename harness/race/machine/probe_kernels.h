/* Loops that do nothing but stream through memory. They are built for each instruction set. */
#ifndef HARNESS_RACE_MACHINE_PROBE_KERNELS_H
#define HARNESS_RACE_MACHINE_PROBE_KERNELS_H

#include <stddef.h>

/* A size must be a multiple of the step, and the streams a power of two up to the most. */
enum { MOST_STREAMS = 8, KERNEL_STEP = 256 * MOST_STREAMS };

/* Each goes through `streams` equal parts side by side. `data` starts on a cache line. */
struct probe_kernels {
    void (*read)(void *data, size_t bytes, size_t streams);
    void (*read_write)(void *data, size_t bytes, size_t streams);
};

extern const struct probe_kernels probe_kernels_portable, probe_kernels_avx2, probe_kernels_avx512;

#endif
