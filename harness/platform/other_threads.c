#include "platform/other_threads.h"

#include "platform/clock.h"
#include "platform/lock.h"
#include "platform/system_file.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

static bool is_in_team(const struct thread_team *team, long id) {
    bool found = false;
    for (size_t i = 0; i < team->count; i++) {
        found |= team->thread_ids[i] == id;
    }
    return found;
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

bool wait_for_other_threads(const struct thread_team *team, double seconds) {
    double deadline = wall_seconds() + seconds;
    while (find_other_threads(team).busy > 0) {
        if (wall_seconds() > deadline) {
            return false;
        }
        sleep_seconds(20e-6);
    }
    return true;
}

bool has_had_other_threads(void) {
    const double least_for_a_thread = 5e-6; /* two clocks are read, one after the other */
    if (find_other_threads(&(struct thread_team){0}).count > 1) {
        return true;
    }
    double first_reading = cpu_seconds_elsewhere(); /* an interrupt can inflate one */
    return first_reading > least_for_a_thread && cpu_seconds_elsewhere() > least_for_a_thread;
}
