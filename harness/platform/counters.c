#include "counters.h"

#include "system_file.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <string.h>

static const struct counter_obstacle no_pmu = {
    "this machine exposes no PMU, as is usual in a virtual machine",
    "run on bare metal, or switch on the hypervisor's virtual PMU"};
static const struct counter_obstacle no_such_event = {
    "this processor or kernel has no event for it", "a newer kernel may know one"};
static const struct counter_obstacle paranoid = {"kernel.perf_event_paranoid forbids perf events",
                                                 "run `sudo sysctl kernel.perf_event_paranoid=2`"};
static const struct counter_obstacle filtered = {
    "a seccomp filter or security policy forbids perf_event_open, as is usual in a container",
    "allow that call, with `--cap-add PERFMON` in Docker, or run on the host"};
static const struct counter_obstacle no_system_call = {
    "this kernel or emulator has no perf_event_open",
    "run natively, on a kernel built with CONFIG_PERF_EVENTS"};
static const struct counter_obstacle never_scheduled = {
    "the kernel found no free counter for it",
    "stop other profilers, and run `sudo sysctl kernel.nmi_watchdog=0`"};
static const struct counter_obstacle dead_pmu = {
    "the PMU counts nothing, as happens under some hypervisors", "run on bare metal"};
static const struct counter_obstacle no_resources = {"perf_event_open ran out of files or memory",
                                                     "raise `ulimit -n`"};

static struct counter_obstacle obstacle_for(int error, bool pmu_works) {
    switch (error) {
    case EACCES:
        /* Level 2 allows all that is asked here, but the file may be hidden. */
        return system_line_number(system_file_line("/proc/sys/kernel/perf_event_paranoid"), 3) > 2
                   ? paranoid
                   : (struct counter_obstacle){
                         "the kernel denies access to perf events",
                         "keep kernel.perf_event_paranoid at 2 or less, and allow perf_event in "
                         "the SELinux or AppArmor policy"};
    case EPERM:
        return filtered;
    case ENOSYS:
        return no_system_call;
    case EBUSY:
    case ENOSPC:
        return never_scheduled;
    case EMFILE:
    case ENFILE:
    case ENOMEM:
        return no_resources;
    default:
        return pmu_works ? no_such_event : no_pmu;
    }
}

/* Counts a short loop. Returns 0 or errno, and EBUSY if the group opens but never runs. */
static int try_events(const struct counter_event *events, size_t count, double *counts) {
    struct perf_group group;
    int error = perf_group_open(&group, events, count, 0, -1);
    if (error) {
        return error;
    }
    perf_group_start(&group);
    for (volatile int i = 0; i < 100000; i = i + 1) {
    }
    perf_group_stop(&group);
    perf_group_take(&group, counts);
    perf_group_close(&group);
    return isnan(counts[0]) ? EBUSY : 0;
}

/* Joins the last pass if the kernel can count them together, and otherwise starts a new one. */
static void add_to_passes(struct counter_plan *plan, enum counter counter) {
    if (plan->pass_count > 0 && plan->passes[plan->pass_count - 1].count < GROUP_LIMIT) {
        struct counter_pass joined = plan->passes[plan->pass_count - 1];
        joined.counters[joined.count] = counter;
        joined.events[joined.count++] = plan->events[counter];
        double counts[GROUP_LIMIT];
        if (try_events(joined.events, joined.count, counts) == 0) {
            plan->passes[plan->pass_count - 1] = joined;
            return;
        }
    }
    plan->passes[plan->pass_count++] = (struct counter_pass){{counter}, {plan->events[counter]}, 1};
}

void counter_plan_make(struct counter_plan *plan,
                       const struct counter_event events[COUNTER_COUNT]) {
    *plan = (struct counter_plan){0};
    memcpy(plan->events, events, sizeof plan->events);
    const struct counter_obstacle *cycles = &plan->obstacles[COUNTER_CYCLES];
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        double count = 0;
        int error = events[counter].name ? try_events(&events[counter], 1, &count) : ENOENT;
        bool hardware = events[counter].type != PERF_TYPE_SOFTWARE;
        if (hardware && cycles->cause && (!error || error == ENOENT)) {
            plan->obstacles[counter] = *cycles; /* a PMU that cannot count cycles is not believed */
        } else if (error) {
            plan->obstacles[counter] =
                obstacle_for(error, counter != COUNTER_CYCLES && !cycles->cause);
        } else if (counter <= COUNTER_INSTRUCTIONS && count == 0) {
            plan->obstacles[counter] = dead_pmu;
        } else {
            add_to_passes(plan, counter);
        }
    }
}
