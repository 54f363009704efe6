/* What all the instances of a duel have in common: as the plain data that a child process is given,
 * and as what the child makes of that. */
#ifndef HARNESS_RACE_WORKER_RUN_CONTEXT_H
#define HARNESS_RACE_WORKER_RUN_CONTEXT_H

#include "base/os/threads.h"
#include "race/catalog/manifest.h"
#include "race/plan/plan.h"

struct trial_request {
    struct pattern_manifest pattern;
    size_t scenario;
    struct path recording; /* the file of its image, or empty */
    size_t n;
    uint64_t seed;
    double values[PARAMETER_LIMIT];
};

struct run_request {
    struct trial_request trial;
    struct thread_placement threads;
    int spare_cpu;                                  /* near the first thread's, or -1 */
    double frame_limit, hang_limit;                 /* seconds */
    size_t memory;                                  /* bytes, for the input and one variant */
    double tolerance;                               /* for floats, or 0 */
    size_t last_cache_bytes, effective_cache_bytes; /* as reported and as found; 0 if unknown */
};

/* Writes the image that workers map, so that none reads the user's file again. */
bool share_recording(struct recording *recording, struct failure *failure);

/* It places no threads if the trial has more than there are CPUs. */
struct run_request run_request_make(const struct plan *plan, const struct trial *trial);

/* For the `allocator` of the job that times the variant. */
const char *allocator_for_timing(const struct trial *trial, const struct cd_variant *variant);

/* How many instances that are not timed may run side by side, as far as CPUs and memory go. */
size_t processes_that_fit(const struct run_request *request, const struct trial *trial);

/* Must not move once it is open. */
struct run_context {
    const struct run_request *request;
    struct trial trial;
    const void *world;
    struct thread_team team;
};

/* In the child, once it is attached, and before any case is opened whose `rand` a constructor could
 * disturb. `entry` is to blame if the variant's library misbehaves. */
const struct cd_variant *run_load_variant(const struct run_request *request,
                                          const struct variant_manifest *manifest, size_t entry);

/* In the child. The team is the calling thread alone, until the threads are started. */
void run_context_open(struct run_context *context, const struct run_request *request);
/* Pins this process, and starts and pins the trial's other threads. Call it before any instance. */
void run_context_start_threads(struct run_context *context);

/* All three, for a child that plays one variant. It pins first, so that the threads which a
 * library's constructor starts are placed as they are when it is timed. */
const struct cd_variant *run_context_open_for(struct run_context *context,
                                              const struct run_request *request,
                                              const struct variant_manifest *manifest);

#endif
