/* Where this process's time goes: the instruction that its calling thread is at, thousands of times
 * a second. */
#ifndef HARNESS_BASE_OS_CODE_SAMPLER_H
#define HARNESS_BASE_OS_CODE_SAMPLER_H

#include "base/digest.h"

#include <stdbool.h>
#include <stddef.h>

enum { CODE_SAMPLE_LIMIT = 2048 };

/* Of more samples than fit, it keeps a random choice. */
struct code_samples {
    volatile bool is_on;
    volatile bool is_marked; /* samples are NULL meanwhile */
    volatile size_t taken;
    const void *volatile addresses[CODE_SAMPLE_LIMIT];
};

static inline void add_code_sample(struct code_samples *samples, uintptr_t address) {
    size_t taken = samples->taken;
    size_t index = taken < CODE_SAMPLE_LIMIT ? taken : scramble(taken) % (taken + 1);
    if (samples->is_on && index < CODE_SAMPLE_LIMIT) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the system gives it as a number
        samples->addresses[index] = samples->is_marked ? NULL : (const void *)address;
    }
    samples->taken = taken + samples->is_on;
}

/* For as long as the process lasts. It interrupts system calls, so it is for a worker only. */
bool start_sampling_code(struct code_samples *samples);

/* Whether it is in a function of the C library whose accesses a trace has, such as memcpy. */
bool is_followed_library_code(const void *code);

#endif
