/* What all the instances of a duel have in common: as the plain data that a child process is given,
 * and as what the child makes of that. */
#ifndef HARNESS_RUN_RUN_CONTEXT_H
#define HARNESS_RUN_RUN_CONTEXT_H

#include "plan/plan.h"
#include "platform/thread_team.h"

/* A trial, by its places in the catalog. */
struct trial_request {
    size_t pattern, scenario;
    bool has_recording;
    uint64_t recording_digest;
    size_t n;
    uint64_t seed;
    double values[PARAMETER_LIMIT];
};

struct run_request {
    struct trial_request trial;
    struct thread_placement threads;
    double frame_limit, hang_limit;                 /* seconds */
    size_t memory;                                  /* bytes, for the input and one variant */
    double tolerance;                               /* for floats, or 0 */
    size_t last_cache_bytes, effective_cache_bytes; /* as reported and as found; 0 if unknown */
};

/* It places no threads if the trial has more than there are CPUs. */
struct run_request run_request_make(const struct plan *plan, const struct trial *trial);

/* How many instances that are not timed may run side by side, as far as CPUs and memory go. */
size_t processes_that_fit(const struct run_request *request, const struct trial *trial);

/* Must not move once it is open. */
struct run_context {
    const struct run_request *request;
    struct trial trial;
    const void *world;
    struct thread_team team;
};

/* In the child. The team is the calling thread alone, until the threads are started. */
void run_context_open(struct run_context *context, const struct run_request *request);
/* Pins this process, and starts and pins the trial's other threads. Call it before any instance. */
void run_context_start_threads(struct run_context *context);

/* A process keeps the starting input of one trial. The parent makes it ahead, so that its children
 * share it and need not each make their own. */
const void *world_of(const struct trial *trial);
void release_world(void);

#endif
