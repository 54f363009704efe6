#include "base/os/clock.h"
#include "base/os/linux/system_file.h"
#include "base/os/lock.h"
#include "base/os/thread_control.h"
#include "base/storage.h"
#include "base/text.h"

#include <dirent.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A hidden one starts with a small letter. */
static void hide_or_reveal_binding(char **variables, bool hides) {
    static const char *const starts[] = {
        "OMP_PROC_BIND=", "OMP_PLACES=", "GOMP_CPU_AFFINITY=", "KMP_AFFINITY="};
    const char to_small = 'a' - 'A';
    for (; *variables; variables++) {
        for (size_t i = 0; i < COUNT_OF(starts); i++) {
            char *variable = *variables;
            if (*variable == *starts[i] + (hides ? 0 : to_small) &&
                text_starts_with(variable + 1, starts[i] + 1)) {
                *variable = (char)(*starts[i] + (hides ? to_small : 0));
            }
        }
    }
}

void reveal_binding_variables(void) {
    hide_or_reveal_binding(environ, false);
}

/* Given one of those, libgomp binds the main thread as it is loaded, and the affinity mask that the
 * process was given is lost. This runs before any library starts, and so before unsetenv works. */
static void hide_binding_variables(int count, char **arguments, char **variables) {
    (void)count;
    (void)arguments;
    hide_or_reveal_binding(variables, true);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const at_start)(int, char **, char **) = hide_binding_variables;

int own_thread_id(void) {
    return (int)syscall(SYS_gettid);
}

void bind_thread(const int *cpus, size_t count) {
    size_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        highest = size_max(highest, (size_t)cpus[i]);
    }
    cpu_set_t masks[1 + highest / CPU_SETSIZE];
    CPU_ZERO_S(sizeof masks, masks);
    for (size_t i = 0; i < count; i++) {
        CPU_SET_S((size_t)cpus[i], sizeof masks, masks);
    }
    sched_setaffinity(0, sizeof masks, masks);
}

static cpu_set_t saved_cpus[16];

bool save_binding(void) {
    return sched_getaffinity(0, sizeof saved_cpus, saved_cpus) == 0;
}

void restore_binding(void) {
    sched_setaffinity(0, sizeof saved_cpus, saved_cpus);
}

/* The state follows the thread's name, which is in parentheses and may hold some itself. */
static bool is_busy(long id) {
    struct system_line line = system_file_line("/proc/self/task/%ld/stat", id);
    const char *end_of_name = strrchr(line.text, ')');
    return end_of_name && strncmp(end_of_name, ") R", 3) == 0;
}

struct other_threads find_other_threads(const struct thread_team *team) {
    struct other_threads others = {0};
    DIR *tasks = *process_has_one_thread ? NULL : opendir("/proc/self/task");
    if (!tasks) {
        return others;
    }
    for (const struct dirent *task; (task = readdir(tasks));) {
        long id = strtol(task->d_name, NULL, 10);
        if (id > 0 && !is_in_team(team, id)) {
            others.count++;
            others.busy += is_busy(id);
        }
    }
    closedir(tasks);
    return others;
}

bool has_had_other_threads(void) {
    const double least_for_a_thread = 5e-6; /* two clocks are read, one after the other */
    if (find_other_threads(&(struct thread_team){0}).count > 1) {
        return true;
    }
    double first_reading = cpu_seconds_elsewhere(); /* an interrupt can inflate one */
    return first_reading > least_for_a_thread && cpu_seconds_elsewhere() > least_for_a_thread;
}
