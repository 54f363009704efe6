/* Which perf event stands for each counter on a given processor. */
#ifndef HARNESS_BASE_OS_COUNTER_EVENTS_H
#define HARNESS_BASE_OS_COUNTER_EVENTS_H

#include "base/counter.h"
#include "base/os/cpu.h"

#include <stdint.h>

enum { ADDED_EVENT_LIMIT = 2 };

struct counter_event {
    char name[48]; /* as perf or the vendor calls it; empty if no event fits */
    uint32_t type;
    uint64_t config;
    uint64_t config1, config2; /* for a breakpoint: its address and length */
    uint32_t breakpoint_type;
    uint64_t added_configs[ADDED_EVENT_LIMIT]; /* events whose counts belong to it too; or 0 */
    bool unknown_on_e_cores;                   /* and on no other Intel core */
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
