/* Which perf event stands for each counter on a given processor. */
#ifndef HARNESS_COUNTER_EVENTS_H
#define HARNESS_COUNTER_EVENTS_H

#include "cpu.h"

#include <stdint.h>

enum counter {
    COUNTER_CYCLES,
    COUNTER_INSTRUCTIONS,
    COUNTER_BRANCH_MISSES,
    COUNTER_L1D_MISSES,
    COUNTER_LLC_MISSES,
    COUNTER_DTLB_MISSES,
    COUNTER_PAGE_FAULTS,
    COUNTER_COUNT
};

/* As in results files. */
extern const char *const counter_names[COUNTER_COUNT];

struct counter_event {
    const char *name; /* as perf or the vendor calls it; NULL if no event fits */
    uint32_t type;
    uint64_t config;
    uint64_t config1, config2; /* for a breakpoint: its address and length */
    uint32_t breakpoint_type;
};

#define EVENT_SOURCE_FOLDER "/sys/bus/event_source/devices"

struct counter_target {
    struct cpu_identity identity;
    int cpu;
    unsigned last_cache_level; /* 0 if unknown */
    const char *event_sources; /* EVENT_SOURCE_FOLDER, or a copy of one */
};

void choose_counter_events(const struct counter_target *target,
                           struct counter_event events[COUNTER_COUNT]);

#endif
