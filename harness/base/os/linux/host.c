#include "base/os/host.h"

#include "base/os/linux/system_file.h"
#include "base/storage.h"
#include "base/text.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#define CPU_FOLDER "/sys/devices/system/cpu"

static enum switch_state turbo_state(void) {
    double forbidden =
        system_line_number(system_file_line(CPU_FOLDER "/intel_pstate/no_turbo"), -1);
    double allowed = forbidden >= 0
                         ? 1 - forbidden
                         : system_line_number(system_file_line(CPU_FOLDER "/cpufreq/boost"), -1);
    if (allowed < 0) {
        return SWITCH_UNKNOWN;
    }
    return allowed > 0 ? SWITCH_ON : SWITCH_OFF;
}

double lasting_load(const char *loadavg) {
    const char *slash = strchr(loadavg, '/');
    const char *runnable = slash ? memrchr(loadavg, ' ', (size_t)(slash - loadavg)) : NULL;
    return runnable ? fmin(strtod(loadavg, NULL), strtod(runnable, NULL) - 1) : -1;
}

struct host host_describe(int cpu) {
    struct host host = {
        .turbo = turbo_state(),
        .load = lasting_load(system_file_line("/proc/loadavg").text),
    };
    text_append(host.governor, sizeof host.governor, "%s",
                system_file_line(CPU_FOLDER "/cpu%d/cpufreq/scaling_governor", cpu).text);
    struct utsname system;
    if (uname(&system) == 0) {
        text_append(host.architecture, sizeof host.architecture, "%s", system.machine);
        text_append(host.kernel, sizeof host.kernel, "%s %s", system.sysname, system.release);
    }
    struct system_line modes = system_file_line("/sys/kernel/mm/transparent_hugepage/enabled");
    const char *chosen = strchr(modes.text, '[');
    if (chosen) {
        text_append(host.huge_pages, sizeof host.huge_pages, "%.*s", (int)strcspn(chosen + 1, "]"),
                    chosen + 1);
    }
    return host;
}

size_t usable_cpu_count(void) {
    cpu_set_t mask;
    return sched_getaffinity(0, sizeof mask, &mask) == 0 ? (size_t)CPU_COUNT(&mask) : 1;
}

/* The names that one version of cgroups has for its files. */
struct cgroup_files {
    const char *mount, *limits[2], *usage;
    const char *reclaimable[3]; /* in memory.stat */
};

static const struct cgroup_files version_1 = {"/memory",
                                              {"memory.limit_in_bytes"},
                                              "memory.usage_in_bytes",
                                              {"total_active_file ", "total_inactive_file "}};
/* Above memory.high a process is throttled, which would spoil its times. */
static const struct cgroup_files version_2 = {
    "",
    {"memory.max", "memory.high"},
    "memory.current",
    {"active_file ", "inactive_file ", "slab_reclaimable "}};

static double left_in_group(const char *folder, const struct cgroup_files *files) {
    double limit = INFINITY;
    for (size_t i = 0; i < COUNT_OF(files->limits) && files->limits[i]; i++) {
        limit = fmin(limit, system_line_number(system_file_line("%s/%s", folder, files->limits[i]),
                                               INFINITY));
    }
    char statistics[PATH_MAX] = "";
    text_append(statistics, sizeof statistics, "%s/memory.stat", folder);
    double held = system_line_number(system_file_line("%s/%s", folder, files->usage), 0);
    for (size_t i = 0; i < COUNT_OF(files->reclaimable) && files->reclaimable[i]; i++) {
        held -= system_line_number(system_file_field(statistics, files->reclaimable[i]), 0);
    }
    return fmax(0, limit - fmax(held, 0));
}

/* In a container, only the top of the path may exist. */
static double least_left_from(const char *root, const char *group,
                              const struct cgroup_files *files) {
    double left = INFINITY;
    size_t length = strcspn(group, "\n");
    for (size_t end = 0; end <= length; end++) {
        if (end == length || group[end] == '/') {
            char folder[PATH_MAX] = "";
            text_append(folder, sizeof folder, "%s/sys/fs/cgroup%s%.*s", root, files->mount,
                        (int)end, group);
            left = fmin(left, left_in_group(folder, files));
        }
    }
    return left;
}

double cgroup_memory_left(const char *root) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/proc/self/cgroup", root);
    FILE *stream = fopen(path, "r");
    if (!stream) {
        return INFINITY;
    }
    double left = INFINITY;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stream) > 0;) {
        const char *controller = strstr(line, ":memory:");
        if (controller) {
            left = fmin(left, least_left_from(root, controller + strlen(":memory:"), &version_1));
        } else if (text_starts_with(line, "0::")) {
            left = fmin(left, least_left_from(root, line + strlen("0::"), &version_2));
        }
    }
    free(line);
    fclose(stream);
    return left;
}

static double left_under(int resource, const char *usage_key) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return INFINITY;
    }
    return (double)limit.rlim_cur -
           1024 * system_line_number(system_file_field("/proc/self/status", usage_key), 0);
}

size_t available_memory(void) {
    const double assumed_kib = 4 << 20;
    double bytes =
        1024 * system_line_number(system_file_field("/proc/meminfo", "MemAvailable"), assumed_kib);
    bytes = fmin(bytes, cgroup_memory_left(""));
    bytes = fmin(bytes, fmin(left_under(RLIMIT_AS, "VmSize"), left_under(RLIMIT_DATA, "VmData")));
    return (size_t)fmax(bytes, 0);
}

double memory_kills(void) {
    return system_line_number(system_file_field("/proc/vmstat", "oom_kill"), 0);
}
