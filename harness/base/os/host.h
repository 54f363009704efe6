/* The kernel's settings that bear on measuring, and how much memory this process may use. */
#ifndef HARNESS_BASE_OS_HOST_H
#define HARNESS_BASE_OS_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum switch_state { SWITCH_UNKNOWN, SWITCH_OFF, SWITCH_ON };

static inline enum switch_state switch_from(bool on) {
    return on ? SWITCH_ON : SWITCH_OFF;
}

/* Text that is unknown is empty. */
struct host {
    char architecture[72];
    char kernel[144];
    char huge_pages[16]; /* always, madvise or never */
    char governor[32];
    enum switch_state turbo;
    double load; /* see lasting_load */
};

struct host host_describe(int cpu);

/* From the text of /proc/loadavg, or negative: the one-minute average, but no more than the other
 * threads that are runnable now. The average alone would still show a build that has just ended. */
double lasting_load(const char *loadavg);

/* On this machine, whichever topology is loaded. */
size_t usable_cpu_count(void);

/* Given free memory, cgroup limits and ulimit. */
size_t available_memory(void);

/* The least that is left under the limit of this process's cgroup and of those above it, or
 * infinity. File cache counts as free, since the kernel would give it up. `root` comes before /proc
 * and /sys. */
double cgroup_memory_left(const char *root);

/* How many processes the kernel has killed for want of memory since it started. */
double memory_kills(void);

#endif
