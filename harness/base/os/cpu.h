/* What the processor is and can do, and a thread's floating-point controls. */
#ifndef HARNESS_BASE_OS_CPU_H
#define HARNESS_BASE_OS_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum cpu_vendor { VENDOR_OTHER, VENDOR_INTEL, VENDOR_AMD, VENDOR_ARM };

struct cpu_identity {
    enum cpu_vendor vendor;
    unsigned family;   /* on x86 */
    unsigned features; /* a set of cd_cpu_feature, enabled by the kernel too */
    bool virtualized;  /* known on x86 only */
};

struct cpu_identity cpu_identify(void);

/* The instruction that cpu_flush uses, or NULL if this processor has none. */
const char *cpu_flush_instruction(void);
/* Removes a range from every cache level, and waits until it is gone. */
void cpu_flush(const void *start, size_t bytes);

/* --- A thread's floating-point controls: rounding, traps, and whether denormals are flushed to
 * zero. Reading and setting them takes a few nanoseconds, where fenv.h takes hundreds. */

/* Zero is the mode in which a program starts. */
struct float_mode {
    uint64_t changes;
};

/* Sets the mode of the calling thread, and returns the one that it had. */
struct float_mode float_mode_swap(struct float_mode mode);

#endif
