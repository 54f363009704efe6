/* OpenMP's threads, started and pinned before any variant asks for them. A runtime keeps its
 * threads, so every later team of this size runs on the same cores. */
#ifndef HARNESS_CREW_H
#define HARNESS_CREW_H

#include "thread_limit.h"
#include "topology.h"

struct crew {
    int thread_ids[THREAD_LIMIT]; /* the kernel's; the first is the calling thread */
    size_t count;
};

/* The mask must have `count` CPUs. False if OpenMP gives fewer threads. */
bool crew_start(struct crew *crew, const struct topology *topology, size_t count);

/* Runs `work` on the calling thread with the others asleep. Left alone they would spin for a while
 * after their last job, and take power and shared cores from work that has no use for them. */
void crew_work_alone(const struct crew *crew, void (*work)(void *context), void *context);

/* Spins every thread for a moment, and returns the largest ratio of wall time to CPU time among
 * them: about 1 if each has its CPU to itself, and 2 beside one busy neighbour. */
double crew_waiting_ratio(const struct crew *crew);

#endif
