/* The harness's team of OpenMP threads, and the threads that variants start for themselves. */
#ifndef HARNESS_BASE_OS_THREADS_H
#define HARNESS_BASE_OS_THREADS_H

#include "base/limits.h"

#include <stdbool.h>
#include <stddef.h>

/* --- OpenMP's threads, started and pinned before any variant asks for them. A runtime keeps its
 * threads, so every later team of this size runs on the same cores. OpenMP's own variables for
 * binding threads are ignored. */

/* Where the threads go. */
struct thread_placement {
    size_t count;
    bool pinned;
    size_t own_cores;     /* how many have a core to themselves */
    size_t on_first_kind; /* how many are on the same kind of core as the first */
    int cpus[THREAD_LIMIT];
};

struct thread_team {
    int thread_ids[THREAD_LIMIT]; /* the kernel's; the first is the calling thread */
    size_t count;
};

/* Gives those variables back, for a user's program that this process is about to start. */
void reveal_binding_variables(void);

/* False if OpenMP gives fewer threads. */
bool team_start(struct thread_team *team, const struct thread_placement *placement);

/* Moves the calling thread to the first CPU, and then allows it them all, since a new thread
 * inherits what its parent is allowed. */
void share_cpus_with_new_threads(const struct thread_placement *placement);

/* Keeps the calling thread on the first CPU until the second of these is called. */
void borrow_cpu(const struct thread_placement *placement);
void return_cpu(void);

/* For a parallel region that names no number of threads. */
void set_default_team_size(size_t count);

/* Runs `work` on the calling thread with the others asleep. Left alone they would spin for a while
 * after their last job, and take power and shared cores from work that has no use for them. */
void team_work_alone(const struct thread_team *team, void (*work)(void *context), void *context);

/* Undoes what a variant did to the threads' floating-point modes. */
void team_reset_float_modes(const struct thread_team *team);

/* Spins every thread for a moment, and returns the largest ratio of wall time to CPU time among
 * them: about 1 if each has its CPU to itself, and 2 beside one busy neighbour. */
double team_waiting_ratio(const struct thread_team *team);

/* --- The threads that variants start for themselves, as opposed to the harness's team. Without
 * CPU clocks, those that have ended count too, and none is seen to be busy. */

struct other_threads {
    size_t count;
    size_t busy; /* running, or waiting for a CPU */
};

struct other_threads find_other_threads(const struct thread_team *team);

/* Sleeps until none is busy. False if that has not happened within `seconds`. */
bool wait_for_other_threads(const struct thread_team *team, double seconds);

/* Whether this process has had any thread but the calling one. */
bool has_had_other_threads(void);

#endif
