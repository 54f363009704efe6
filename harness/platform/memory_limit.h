/* How much memory this process may use. */
#ifndef HARNESS_PLATFORM_MEMORY_LIMIT_H
#define HARNESS_PLATFORM_MEMORY_LIMIT_H

#include <stddef.h>

/* Given free memory, cgroup limits and ulimit. */
size_t available_memory(void);

/* The least that is left under the limit of this process's cgroup and of those above it, or
 * infinity. File cache counts as free, since the kernel would give it up. `root` comes before /proc
 * and /sys. */
double cgroup_memory_left(const char *root);

/* How many processes the kernel has killed for want of memory since it started. */
double memory_kills(void);

#endif
