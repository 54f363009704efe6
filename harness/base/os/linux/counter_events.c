#include "base/os/counter_events.h"

#include "base/os/linux/system_file.h"
#include "base/storage.h"

#include <dirent.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define READ_MISSES(cache)                                                                         \
    ((cache) | PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static const struct counter_event generic_events[COUNTER_COUNT] = {
    {.name = "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {.name = "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {.name = "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {.name = "L1-dcache-load-misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_L1D)},
    {.name = "LLC-load-misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_LL)},
    {.name = "dTLB-load-misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_DTLB)},
    {.name = "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
};

struct pmu {
    char name[256]; /* empty if none was found */
    uint32_t type;
};

/* In a list such as 0-3,8. */
static bool list_contains(const char *list, int cpu) {
    while (*list >= '0' && *list <= '9') {
        char *end = NULL;
        long first = strtol(list, &end, 10);
        long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (first <= cpu && cpu <= last) {
            return true;
        }
        list = end + (*end == ',');
    }
    return false;
}

/* Core PMUs on Arm and on hybrid Intel processors list their CPUs in a file named `cpus`. */
static struct pmu pmu_of_cpu(const struct counter_target *target) {
    struct pmu pmu = {.type = 0};
    DIR *folder = opendir(target->event_sources);
    if (!folder) {
        return pmu;
    }
    for (const struct dirent *entry; !*pmu.name && (entry = readdir(folder));) {
        const char *sources = target->event_sources;
        if (list_contains(system_file_line("%s/%s/cpus", sources, entry->d_name).text,
                          target->cpu)) {
            snprintf(pmu.name, sizeof pmu.name, "%s", entry->d_name);
            pmu.type =
                (uint32_t)system_line_number(system_file_line("%s/%s/type", sources, pmu.name), 0);
        }
    }
    closedir(folder);
    return pmu;
}

static void adjust_for_intel(const struct counter_target *target, struct counter_event *events) {
    /* Architectural, so every core has it; the generic LLC events need off-core registers, which
     * some cores and most hypervisors lack. */
    events[COUNTER_LLC_MISSES] = (struct counter_event){
        .name = "longest_lat_cache.miss", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES};

    /* Their raw code for it changes with almost every generation, and a wrong one would count. */
    events[COUNTER_L1D_MISSES].unknown_on_e_cores = true;

    /* Without its PMU's type, an event goes to the performance cores and counts nothing elsewhere.
     */
    struct pmu pmu = pmu_of_cpu(target);
    for (size_t i = 0; strncmp(pmu.name, "cpu_", 4) == 0 && i < COUNTER_PAGE_FAULTS; i++) {
        events[i].config |= (uint64_t)pmu.type << 32;
    }
}

/* Zen maps no generic LLC event, its cache-misses are those of L2, and its L3 counters serve the
 * whole chiplet. What a core can count is L1 fills that came from memory, near (0x08) or far
 * (0x40). Up to Zen 2, loads, prefetch instructions and the prefetcher have an event each. */
static void adjust_for_amd(const struct counter_target *target, struct counter_event *events) {
    unsigned family = target->identity.family;
    if (family == 0x17 || family == 0x18) {
        events[COUNTER_LLC_MISSES] =
            (struct counter_event){.name = "ls_refills_from_sys + ls_*_pf_dc_fill (DRAM)",
                                   PERF_TYPE_RAW,
                                   0x4843,
                                   .added_configs = {0x4859, 0x485a}};
    } else if (family == 0x19 || family == 0x1a) {
        events[COUNTER_LLC_MISSES] =
            (struct counter_event){.name = "ls_any_fills_from_sys (DRAM)", PERF_TYPE_RAW, 0x4844};
    } else {
        /* Before Zen the generic event means L2, and a later family's codes are not known. */
        *events[COUNTER_LLC_MISSES].name = '\0';
    }
}

static bool find_listed_event(const struct counter_target *target, const struct pmu *pmu,
                              const char *name, struct counter_event *event) {
    static const char prefix[] = "event=";
    struct system_line line =
        system_file_line("%s/%s/events/%s", target->event_sources, pmu->name, name);
    if (strncmp(line.text, prefix, strlen(prefix)) != 0) {
        return false;
    }
    *event =
        (struct counter_event){.type = pmu->type, strtoull(line.text + strlen(prefix), NULL, 0)};
    snprintf(event->name, sizeof event->name, "%s", name);
    return true;
}

/* The kernel lists the events that a core implements, but for Apple's cores it lists only two. The
 * generic cache events are no substitute, since they may mean another level. */
static void adjust_for_arm(const struct counter_target *target, struct counter_event *events) {
    struct pmu pmu = pmu_of_cpu(target);
    if (!*pmu.name) {
        return;
    }
    const char *const wanted[COUNTER_PAGE_FAULTS][3] = {
        [COUNTER_CYCLES] = {"cpu_cycles", "cycles"},
        [COUNTER_INSTRUCTIONS] = {"inst_retired", "instructions"},
        [COUNTER_BRANCH_MISSES] = {"br_mis_pred_retired", "br_mis_pred"},
        [COUNTER_L1D_MISSES] = {"l1d_cache_refill"},
        [COUNTER_LLC_MISSES] = {"ll_cache_miss_rd", target->last_cache_level == 2
                                                        ? "l2d_cache_refill"
                                                        : "l3d_cache_refill"},
        [COUNTER_DTLB_MISSES] = {"dtlb_walk", "l2d_tlb_refill"},
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        bool listed = false;
        for (const char *const *name = wanted[i]; *name && !listed; name++) {
            listed = find_listed_event(target, &pmu, *name, &events[i]);
        }
        if (!listed && events[i].type == PERF_TYPE_HARDWARE) {
            events[i].config |= (uint64_t)pmu.type << 32;
        } else if (!listed) {
            *events[i].name = '\0';
        }
    }
}

void choose_counter_events(const struct counter_target *target,
                           struct counter_event events[COUNTER_COUNT]) {
    memcpy(events, generic_events, sizeof generic_events);
    if (target->identity.vendor == VENDOR_INTEL) {
        adjust_for_intel(target, events);
    } else if (target->identity.vendor == VENDOR_AMD) {
        adjust_for_amd(target, events);
    } else if (target->identity.vendor == VENDOR_ARM) {
        adjust_for_arm(target, events);
    }
}
