#include "crew.h"

#include "clock.h"

#include <math.h>
#include <omp.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Longer than the head start that the scheduler gives a thread which has slept. */
#define SPIN_SECONDS 0.025

static void report_for_duty(struct crew *crew, const struct topology *topology, size_t place,
                            int cpu) {
    crew->thread_ids[place] = (int)syscall(SYS_gettid);
    topology_pin_to(topology, cpu);
}

bool crew_start(struct crew *crew, const struct topology *topology, size_t count) {
    int cpus[THREAD_LIMIT];
    topology_choose_cpus(topology, cpus, count);
    *crew = (struct crew){.count = count};
    if (count == 1) {
        report_for_duty(crew, topology, 0, cpus[0]);
        return true;
    }
    omp_set_dynamic(0);
#pragma omp parallel num_threads((int)count)
    {
        size_t place = (size_t)omp_get_thread_num();
        report_for_duty(crew, topology, place, cpus[place]);
    }
    return crew->thread_ids[count - 1] != 0;
}

void crew_work_alone(const struct crew *crew, void (*work)(void *context), void *context) {
    if (crew->count == 1) {
        work(context);
        return;
    }
    sem_t done;
    sem_init(&done, 0, 0);
#pragma omp parallel num_threads((int)crew->count)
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

double crew_waiting_ratio(const struct crew *crew) {
    double ratios[THREAD_LIMIT];
    double start = wall_seconds();
#pragma omp parallel num_threads((int)crew->count)
    {
        double cpu_start = cpu_seconds();
        double spun = 0;
        while (spun < SPIN_SECONDS) {
            spun = cpu_seconds() - cpu_start;
        }
        ratios[omp_get_thread_num()] = (wall_seconds() - start) / spun;
    }
    double worst = 0;
    for (size_t i = 0; i < crew->count; i++) {
        worst = fmax(worst, ratios[i]);
    }
    return worst;
}
