#include "base/os/counters.h"

#include "base/os/linux/system_file.h"
#include "base/os/pages.h"
#include "base/random.h"

#include <assert.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int perf_group_open(struct perf_group *group, const struct counter_event *events, size_t count,
                    int thread, int cpu) {
    assert(count > 0 && count <= GROUP_LIMIT);
    *group = (struct perf_group){0};
    for (size_t i = 0; i < count; i++) {
        struct perf_event_attr attributes = {
            .size = sizeof attributes,
            .type = events[i].type,
            .config = events[i].config,
            .config1 = events[i].config1,
            .config2 = events[i].config2,
            .bp_type = events[i].breakpoint_type,
            .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
            .disabled = i == 0, /* the others follow their leader */
            .inherit = 1,
            .exclude_kernel = 1,
            .exclude_hv = 1,
        };
        int leader = i == 0 ? -1 : group->descriptors[0];
        long descriptor =
            syscall(SYS_perf_event_open, &attributes, thread, cpu, leader, PERF_FLAG_FD_CLOEXEC);
        if (descriptor < 0 && errno == EOPNOTSUPP) {
            attributes.exclude_guest = 1; /* Apple's cores insist on it */
            descriptor = syscall(SYS_perf_event_open, &attributes, thread, cpu, leader,
                                 PERF_FLAG_FD_CLOEXEC);
        }
        if (descriptor < 0) {
            int error = errno;
            perf_group_close(group);
            return error;
        }
        group->descriptors[group->count++] = (int)descriptor;
    }
    return 0;
}

void perf_group_start(const struct perf_group *group) {
    ioctl(group->descriptors[0], PERF_EVENT_IOC_ENABLE, 0);
}

void perf_group_stop(const struct perf_group *group) {
    ioctl(group->descriptors[0], PERF_EVENT_IOC_DISABLE, 0);
}

/* By differences, since a reset clears the count but not the times. */
void perf_group_take(struct perf_group *group, double *counts) {
    for (size_t i = 0; i < group->count; i++) {
        struct perf_reading before = group->taken[i];
        struct perf_reading now;
        counts[i] = NAN;
        if (read(group->descriptors[i], &now, sizeof now) != sizeof now) {
            continue;
        }
        if (now.enabled_ns == before.enabled_ns) {
            counts[i] = 0; /* the thread slept throughout */
        } else if (now.running_ns > before.running_ns) {
            counts[i] =
                (double)(now.count - before.count) * ((double)(now.enabled_ns - before.enabled_ns) /
                                                      (double)(now.running_ns - before.running_ns));
        }
        group->taken[i] = now;
    }
}

void perf_group_close(struct perf_group *group) {
    while (group->count > 0) {
        close(group->descriptors[--group->count]);
    }
}

static const struct {
    const char *cause, *cure;
} wording[] = {
    [COUNTER_NO_PMU] = {"this machine exposes no PMU, as is usual in a virtual machine",
                        "run on bare metal, or switch on the hypervisor's virtual PMU"},
    [COUNTER_NO_EVENT] = {"this processor or kernel has no event for it",
                          "a newer kernel may know one"},
    [COUNTER_PARANOID] = {"kernel.perf_event_paranoid forbids perf events",
                          "run `sudo sysctl kernel.perf_event_paranoid=2`"},
    [COUNTER_DENIED] = {"the kernel denies access to perf events",
                        "keep kernel.perf_event_paranoid at 2 or less, and allow perf_event in "
                        "the SELinux or AppArmor policy"},
    [COUNTER_FILTERED] =
        {"a seccomp filter or security policy forbids perf_event_open, as is "
         "usual in a container",
         "allow that call, with `--cap-add PERFMON` in Docker, or run on the host"},
    [COUNTER_NO_SYSTEM_CALL] = {"this kernel or emulator has no perf_event_open",
                                "run natively, on a kernel built with CONFIG_PERF_EVENTS"},
    [COUNTER_NEVER_SCHEDULED] =
        {"the kernel found no free counter for it",
         "stop other profilers, and run `sudo sysctl kernel.nmi_watchdog=0`"},
    [COUNTER_DEAD_PMU] = {"the PMU counts nothing, as happens under some hypervisors",
                          "run on bare metal"},
    [COUNTER_NO_RESOURCES] = {"perf_event_open ran out of files or memory", "raise `ulimit -n`"},
    [COUNTER_STAYS_ZERO] = {"it counts 0 in a loop that must trigger it, as happens where a "
                            "hypervisor filters events",
                            "run on bare metal, or allow the event in the hypervisor's PMU filter"},
    [COUNTER_NOT_ON_E_CORES] = {"Linux has no generic event for it on Intel's efficiency cores",
                                "choose a performance core with --cpu, or take the simulated "
                                "misses of `cacheduel analyze`"},
};

const char *counter_error_cause(enum counter_error error) {
    assert(error != COUNTER_WORKS);
    return wording[error].cause;
}

const char *counter_error_cure(enum counter_error error) {
    assert(error != COUNTER_WORKS);
    return wording[error].cure;
}

static enum counter_error classify_errno(int error, bool pmu_works) {
    switch (error) {
    case EACCES:
        /* Level 2 allows all that is asked here, but the file may be hidden. */
        return system_line_number(system_file_line("/proc/sys/kernel/perf_event_paranoid"), 3) > 2
                   ? COUNTER_PARANOID
                   : COUNTER_DENIED;
    case EPERM:
        return COUNTER_FILTERED;
    case ENOSYS:
        return COUNTER_NO_SYSTEM_CALL;
    case EBUSY:
    case ENOSPC:
        return COUNTER_NEVER_SCHEDULED;
    case EMFILE:
    case ENFILE:
    case ENOMEM:
        return COUNTER_NO_RESOURCES;
    default:
        return pmu_works ? COUNTER_NO_EVENT : COUNTER_NO_PMU;
    }
}

/* Faults in fresh pages, and loads from them in random order, flushed, behind a random branch. */
static void trigger_every_event(void) {
    enum { PAGES = 128, LOADS = 4 * PAGES };
    size_t page = page_size();
    char *pages = pages_map(PAGES * page, false);
    struct random random = random_stream(0, "counter trial");
    for (size_t i = 0; pages && i < LOADS; i++) {
        volatile char *byte = pages + random_below(&random, PAGES) * page;
        if (*byte + random_below(&random, 2)) {
            *byte = 0;
            cpu_flush((const char *)byte, 1);
        }
    }
    if (pages) {
        pages_unmap(pages, PAGES * page);
    }
}

/* Returns 0 or errno, and EBUSY if the group opens but never runs. */
static int try_pass(const struct counter_pass *pass, double counts[GROUP_LIMIT]) {
    counts[0] = NAN;
    struct perf_group group;
    int error = perf_group_open(&group, pass->events, pass->count, 0, -1);
    if (error) {
        return error;
    }
    perf_group_start(&group);
    trigger_every_event();
    perf_group_stop(&group);
    perf_group_take(&group, counts);
    perf_group_close(&group);
    return isnan(counts[0]) ? EBUSY : 0;
}

/* False if the pass has no room for all of the counter's events. */
static bool add_to_pass(struct counter_pass *pass, enum counter counter,
                        struct counter_event event) {
    for (size_t added = 0; pass->count < GROUP_LIMIT; added++) {
        pass->counters[pass->count] = counter;
        pass->events[pass->count++] = event;
        if (added == ADDED_EVENT_LIMIT || !event.added_configs[added]) {
            return true;
        }
        event.config = event.added_configs[added];
    }
    return false;
}

/* Joins the last pass if the kernel can count them together, and otherwise starts a new one. */
static void add_to_plan(struct counter_plan *plan, const struct counter_pass *alone) {
    if (plan->pass_count > 0) {
        struct counter_pass joined = plan->passes[plan->pass_count - 1];
        double counts[GROUP_LIMIT];
        if (add_to_pass(&joined, alone->counters[0], alone->events[0]) &&
            try_pass(&joined, counts) == 0) {
            plan->passes[plan->pass_count - 1] = joined;
            return;
        }
    }
    plan->passes[plan->pass_count++] = *alone;
}

/* `cycles` is how that counter fared. */
static enum counter_error try_counter(const struct counter_pass *alone, enum counter_error cycles) {
    const struct counter_event *event = &alone->events[0];
    bool is_cycles = alone->counters[0] == COUNTER_CYCLES;
    double counts[GROUP_LIMIT] = {0};
    int error = *event->name ? try_pass(alone, counts) : ENOENT;
    if (event->type != PERF_TYPE_SOFTWARE && cycles && (!error || error == ENOENT)) {
        return cycles; /* a PMU that cannot count cycles is not believed */
    }
    if (error == ENOENT && event->unknown_on_e_cores) {
        return COUNTER_NOT_ON_E_CORES;
    }
    if (error) {
        return classify_errno(error, !is_cycles && !cycles);
    }
    if (counts[0] == 0) {
        return is_cycles ? COUNTER_DEAD_PMU : COUNTER_STAYS_ZERO;
    }
    return COUNTER_WORKS;
}

void counter_plan_make(struct counter_plan *plan,
                       const struct counter_event events[COUNTER_COUNT]) {
    _Static_assert((int)ADDED_EVENT_LIMIT < (int)GROUP_LIMIT, "a counter's events fit in one pass");
    *plan = (struct counter_plan){0};
    memcpy(plan->events, events, sizeof plan->events);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        struct counter_pass alone = {0};
        add_to_pass(&alone, counter, events[counter]);
        plan->errors[counter] = try_counter(&alone, plan->errors[COUNTER_CYCLES]);
        if (plan->errors[counter] == COUNTER_WORKS) {
            add_to_plan(plan, &alone);
        }
    }
}
