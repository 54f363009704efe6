/* Where results come from: the plan, the machine and the build. None names a host, user or path. */
#ifndef HARNESS_RESULTS_ORIGIN_H
#define HARNESS_RESULTS_ORIGIN_H

#include "base/arena.h"
#include "base/counter.h"
#include "base/os/host.h"

struct plan_summary {
    const char *command, *preset;
    text_list arguments; /* the selectors, which --resume reads back */
    size_t duels;
    const char *digest, *crossover;
    const char *unknown;
};

struct cache_summary {
    const char *name;
    size_t level, bytes, line_bytes, ways, shared_by;
    size_t effective_bytes; /* what it was found to hold, if that is much less */
    const char *unknown;
};

struct counter_event_names {
    const char *names[COUNTER_COUNT];
    const char *unknown;
};

enum { NOT_PINNED = -1 };

struct machine_summary {
    const char *cpu, *architecture, *isa;
    size_t cores, logical_cpus, core_kinds, memory_bytes;
    int pinned_cpu;
    const char *pinned_core_kind;
    LIST_OF(struct cache_summary) caches;
    const char *caches_from, *kernel, *governor, *huge_pages, *eviction;
    enum switch_state turbo, virtualized;
    struct counter_event_names counter_events;
    const char *unknown;
};

struct build_summary {
    const char *version, *commit, *digest, *compiler, *flags, *peer_flags, *type, *sanitizer;
    enum switch_state fit_for_timing;
    const char *google_benchmark, *hwloc;
    const char *unknown;
};

/* The first thing in which two machines differ, from the most telling to the least. */
enum machine_difference {
    SAME_MACHINE,
    OTHER_CPU,
    OTHER_ARCHITECTURE,
    OTHER_CPU_COUNT,
    OTHER_CACHES,
    OTHER_CORE_KIND,
    OTHER_KERNEL,
};

enum machine_difference machine_difference(const struct machine_summary *a,
                                           const struct machine_summary *b);
const char *machine_difference_name(enum machine_difference difference);

/* Whether one of the plan's arguments starts so. */
bool has_argument(const struct plan_summary *plan, const char *start);

#endif
