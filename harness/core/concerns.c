#include "concerns.h"

#include "build.h"

#include <stdarg.h>

enum { MINOR = false, SERIOUS = true };

__attribute__((format(printf, 4, 5))) static void add(struct concerns *concerns, bool serious,
                                                      const char *cure, const char *format, ...) {
    struct concern *concern = &concerns->items[concerns->count++];
    *concern = (struct concern){.cure = cure, .serious = serious};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(concern->cause, sizeof concern->cause, format, arguments);
    va_end(arguments);
}

/* One concern for each cause, naming all the counters that it stops. */
static void find_missing_counters(const struct counter_plan *plan, struct concerns *concerns) {
    bool told[COUNTER_COUNT] = {false};
    for (size_t first = 0; first < COUNTER_COUNT; first++) {
        const struct counter_obstacle *obstacle = &plan->obstacles[first];
        if (!obstacle->cause || told[first]) {
            continue;
        }
        char names[160] = "";
        for (size_t i = first; i < COUNTER_COUNT; i++) {
            if (text_equal(plan->obstacles[i].cause, obstacle->cause)) {
                text_append(names, sizeof names, "%s%s", *names ? ", " : "", counter_names[i]);
                told[i] = true;
            }
        }
        add(concerns, SERIOUS, obstacle->cure, "no counter for %s: %s", names, obstacle->cause);
    }
}

static void find_flaws_of_build(struct concerns *concerns) {
    const char *cure = "time a plain `meson setup --buildtype=release` build";
    if (!this_build.optimized) {
        add(concerns, SERIOUS, cure,
            "this is a debug build, whose figures say nothing about optimised code");
    }
    if (this_build.instrumented) {
        add(concerns, SERIOUS, cure,
            "this build has a sanitizer or coverage in it, which distorts every figure");
    }
}

static void find_gaps_in_topology(const struct rig *rig, struct concerns *concerns) {
    const struct topology *topology = &rig->topology;
    if (!topology->is_this_machine) {
        add(concerns, SERIOUS, "leave out --topology, HWLOC_XMLFILE and HWLOC_SYNTHETIC",
            "the topology is that of another machine: sizes follow its caches, but timings are of "
            "this one, unpinned");
    } else if (!rig->pins) {
        add(concerns, SERIOUS, "allow sched_setaffinity, or choose another CPU with --cpu",
            "cannot pin to CPU %d, so measurements may move between cores", topology->cpu);
    }
    size_t last = rig_last_cache(rig);
    if (last == 0) {
        add(concerns, SERIOUS, "give them as in --caches L1=48K,L2=2M,L3=30M",
            "the cache sizes are unknown, so default sizes assume 32 KiB, 1 MiB and 16 MiB");
    } else if (2 * last > rig->preset->largest_working_set) {
        add(concerns, SERIOUS, "use --preset full, or choose sizes with --n",
            "the %s preset stops at working sets of %s, which is not well past the last cache of "
            "%s",
            rig->preset->name, format_bytes((double)rig->preset->largest_working_set).text,
            format_bytes((double)last).text);
    }
    if (topology->core_kinds > 1) {
        add(concerns, MINOR, "run again with --cpu on a core of each kind",
            "there are %u kinds of core, and results hold for CPU %d's only", topology->core_kinds,
            topology->cpu);
    }
    if (topology->threads_on_core > 1) {
        add(concerns, MINOR, "keep the machine idle, or switch SMT off",
            "CPU %d shares its core and caches with another hardware thread", topology->cpu);
    }
}

static void find_noise(const struct rig *rig, struct concerns *concerns) {
    const struct host *host = &rig->host;
    if (host->load > rig->topology.cpu_count) {
        add(concerns, SERIOUS, "stop other work, and run again",
            "the machine is busy, with a load of %.1f on %u CPUs", host->load,
            rig->topology.cpu_count);
    }
    if (*host->governor.text && !text_equal(host->governor.text, "performance")) {
        add(concerns, MINOR, "run `sudo cpupower frequency-set -g performance`",
            "the %.40s governor changes the clock speed with the load", host->governor.text);
    }
    if (host->turbo == SWITCH_ON) {
        add(concerns, MINOR,
            "write 1 to intel_pstate/no_turbo or 0 to cpufreq/boost, under /sys/devices/system/cpu",
            "turbo makes the clock speed follow the temperature");
    }
    if (rig->identity.virtualized) {
        add(concerns, MINOR, "measure on the kind of machine that you ship on",
            "this is a virtual machine: other guests may share the last cache, and TLB misses cost "
            "more");
    }
}

void find_concerns(const struct rig *rig, struct concerns *concerns) {
    concerns->count = 0;
    find_flaws_of_build(concerns);
    find_missing_counters(&rig->counters, concerns);
    find_gaps_in_topology(rig, concerns);
    find_noise(rig, concerns);
}
