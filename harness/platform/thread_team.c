#include "platform/thread_team.h"

#include "common/storage.h"
#include "common/text.h"
#include "platform/clock.h"
#include "platform/float_mode.h"

#include <assert.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Longer than the head start that the scheduler gives a thread which has slept. */
#define SPIN_SECONDS 0.025

static bool asks_for_binding(const char *variable) {
    static const char *const starts[] = {
        "OMP_PROC_BIND=", "OMP_PLACES=", "GOMP_CPU_AFFINITY=", "KMP_AFFINITY="};
    bool asks = false;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        asks |= text_starts_with(variable, starts[i]);
    }
    return asks;
}

/* Given one of those, libgomp binds the main thread as it is loaded, and the affinity mask that the
 * process was given is lost. This runs before any library starts, and so before unsetenv works. */
static void drop_binding_variables(int count, char **arguments, char **variables) {
    (void)count;
    (void)arguments;
    char **kept = variables;
    for (; *variables; variables++) {
        if (!asks_for_binding(*variables)) {
            *kept++ = *variables;
        }
    }
    *kept = NULL;
}

__attribute__((section(".preinit_array"),
               used)) static void (*const at_start)(int, char **, char **) = drop_binding_variables;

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
