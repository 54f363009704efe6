#include "crew.h"

#include <omp.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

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
