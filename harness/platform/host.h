/* The kernel's settings that bear on measuring. */
#ifndef HARNESS_HOST_H
#define HARNESS_HOST_H

#include "system_file.h"

#include <stddef.h>
#include <stdint.h>

enum switch_state { SWITCH_UNKNOWN, SWITCH_OFF, SWITCH_ON };

/* Text that is unknown is empty. */
struct host {
    char architecture[72];
    char kernel[144];
    char huge_pages[16]; /* always, madvise or never */
    struct system_line governor;
    enum switch_state turbo;
    double load; /* the one-minute average, or negative */
};

struct host host_describe(int cpu);

/* On this machine, whichever topology is loaded. */
size_t usable_cpu_count(void);

#endif
