#include "base/os/clock.h"
#include "base/os/cpu.h"
#include "base/os/lock.h"
#include "base/os/thread_control.h"

#include <assert.h>
#include <math.h>
#include <omp.h>
#include <semaphore.h>

/* Longer than the head start that the scheduler gives a thread which has slept. */
#define SPIN_SECONDS 0.025
/* A spinning thread that sees the clock jump by more than this has not had its CPU meanwhile. */
#define LONGEST_STEP_SECONDS 5e-4

static void join_team(struct thread_team *team, const struct thread_placement *placement,
                      size_t place) {
    team->thread_ids[place] = own_thread_id();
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

static bool has_borrowed;

void borrow_cpu(const struct thread_placement *placement) {
    assert(!has_borrowed);
    has_borrowed = placement->pinned && save_binding();
    if (has_borrowed) {
        bind_thread(placement->cpus, 1);
    }
}

void return_cpu(void) {
    if (has_borrowed) {
        restore_binding();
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
    expect_threads();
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
        double spun = 0;
        for (double last = cpu_seconds(); spun < SPIN_SECONDS;) {
            double step = cpu_seconds() - last;
            last += step;
            spun += has_cpu_clocks ? step : fmin(step, LONGEST_STEP_SECONDS);
        }
        ratios[omp_get_thread_num()] = (wall_seconds() - start) / spun;
    }
    double worst = 0;
    for (size_t i = 0; i < team->count; i++) {
        worst = fmax(worst, ratios[i]);
    }
    return worst;
}

bool is_in_team(const struct thread_team *team, long id) {
    bool found = false;
    for (size_t i = 0; i < team->count; i++) {
        found |= team->thread_ids[i] == id;
    }
    return found;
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
