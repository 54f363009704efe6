#include "base/os/threads.h"

#include "base/os/clock.h"
#include "base/os/cpu.h"
#include "base/os/lock.h"
#include "base/os/system_file.h"
#include "base/storage.h"
#include "base/text.h"

#include <assert.h>
#include <dirent.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Longer than the head start that the scheduler gives a thread which has slept. */
#define SPIN_SECONDS 0.025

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

/* hwloc would need a topology, and a child is given only numbers. */
static void bind_thread(const int *cpus, size_t count) {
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

static void join_team(struct thread_team *team, const struct thread_placement *placement,
                      size_t place) {
    team->thread_ids[place] = (int)syscall(SYS_gettid);
    if (placement->pinned) {
        bind_thread(&placement->cpus[place], 1);
    }
}

void share_cpus_with_new_threads(const struct thread_placement *placement) {
    if (placement->pinned && placement->count > 1) {
        bind_thread(placement->cpus, 1);
        bind_thread(placement->cpus, placement->count);
    }
}

static cpu_set_t cpus_before_borrowing[16];
static bool has_borrowed;

void borrow_cpu(const struct thread_placement *placement) {
    assert(!has_borrowed);
    has_borrowed = placement->pinned &&
                   sched_getaffinity(0, sizeof cpus_before_borrowing, cpus_before_borrowing) == 0;
    if (has_borrowed) {
        bind_thread(placement->cpus, 1);
    }
}

void return_cpu(void) {
    if (has_borrowed) {
        sched_setaffinity(0, sizeof cpus_before_borrowing, cpus_before_borrowing);
    }
    has_borrowed = false;
}

void set_default_team_size(size_t count) {
    omp_set_num_threads((int)count);
}

bool team_start(struct thread_team *team, const struct thread_placement *placement) {
    size_t count = placement->count;
    assert(count >= 1 && count <= THREAD_LIMIT);
    *team = (struct thread_team){.count = count};
    if (count == 1) {
        join_team(team, placement, 0);
        return true;
    }
    omp_set_dynamic(0);
#pragma omp parallel num_threads((int)count)
    join_team(team, placement, (size_t)omp_get_thread_num());
    return team->thread_ids[count - 1] != 0;
}

void team_work_alone(const struct thread_team *team, void (*work)(void *context), void *context) {
    if (team->count == 1) {
        work(context);
        return;
    }
    sem_t done;
    sem_init(&done, 0, 0);
#pragma omp parallel num_threads((int)team->count)
    {
        if (omp_get_thread_num() == 0) {
            work(context);
        } else {
            while (sem_wait(&done) != 0) {
            }
        }
        sem_post(&done); /* wakes the next */
    }
    sem_destroy(&done);
}

void team_reset_float_modes(const struct thread_team *team) {
    if (team->count > 1) {
#pragma omp parallel num_threads((int)team->count)
        float_mode_swap((struct float_mode){0});
    }
}

double team_waiting_ratio(const struct thread_team *team) {
    double ratios[THREAD_LIMIT];
    double start = wall_seconds();
#pragma omp parallel num_threads((int)team->count)
    {
        double cpu_start = cpu_seconds();
        double spun = 0;
        while (spun < SPIN_SECONDS) {
            spun = cpu_seconds() - cpu_start;
        }
        ratios[omp_get_thread_num()] = (wall_seconds() - start) / spun;
    }
    double worst = 0;
    for (size_t i = 0; i < team->count; i++) {
        worst = fmax(worst, ratios[i]);
    }
    return worst;
}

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
