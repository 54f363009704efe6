/* One variant playing one trial on a heap of its own, inside a supervised child. Nothing here
 * returns on failure: the child ends, and the supervisor has the reason. */
#ifndef HARNESS_RACE_WORKER_INSTANCE_H
#define HARNESS_RACE_WORKER_INSTANCE_H

#include "base/os/cpu.h"
#include "base/os/threads.h"
#include "race/catalog/catalog.h"
#include "race/worker/case_copy.h"
#include "race/worker/run_context.h"
#include "race/worker/supervisor.h"

#include <stdint.h>

/* Up to this size, no algorithm is slow enough to be taken for a hang. */
enum { LARGEST_TRIVIAL_SIZE = 1000 };

/* The input of more would only take page faults to hold. */
enum { MOST_ITEMS_PREPARED = 1 << 16 };

struct instance_buffers {
    struct buffer input, output, exported;
};

struct instance_setup {
    const struct run_context *context;
    const struct cd_variant *variant;
    struct instance_buffers *buffers;
    size_t entry; /* who is to blame */
    uint64_t heap_seed;
    struct heap_demand expected;
    size_t expected_bytes; /* of all its memory, or 0 */
    enum heap_purpose purpose;
    bool skips_settling; /* since it will play no frame */
    bool has_company;    /* other instances of the case are in this process */
    bool thrashes;       /* a cold frame needs more evicted than the heap */

    /* For tracing. The allocator stands in front of the heap's own. */
    const struct cd_allocator *allocator;
    const struct trace_hooks *hooks;
    const char *traced_library; /* from which a user's case is loaded */
};

/* Must not move once it is open. */
struct instance {
    struct instance_setup setup;
    struct heap *heap;
    struct workload_context context;
    struct failure refusal, fault;
    struct case_copy *copy; /* if it is a user's case */
    struct case_report report;
    struct static_data statics;
    void *run;
    struct float_mode float_mode; /* as the variant left it; in force only while it plays */
    size_t frame;                 /* how many have been played */
    size_t ready;                 /* how many more are prepared */
    bool started_threads;         /* which outlived the call that started them */
};

/* Untrusted code may start them at any time. */
static inline bool may_have_own_threads(const struct instance *instance) {
    return instance->started_threads || !is_trusted(instance->setup.variant);
}

/* What an instance turned out to take. Measuring plans its time and memory from this. */
struct resource_usage {
    size_t bytes;             /* the most held between frames, or by a case within one */
    size_t first_frame_bytes; /* held after that frame */
    struct heap_usage heap;
    double open_seconds;
    double play_seconds, prepare_seconds;            /* for a frame, roughly */
    double first_play_seconds, longest_play_seconds; /* the second leaves out the first frame */
    size_t exported_bytes;                           /* the room that observing takes */
    size_t bytes_gained;                             /* in every frame, by a user's case */
    struct gauges gauges;                            /* for a frame, on average */
};

void instance_open(struct instance *instance, const struct instance_setup *setup);

static inline const struct run_request *instance_request(const struct instance *instance) {
    return instance->setup.context->request;
}

/* How many of the team this variant puts to work. */
size_t instance_threads(const struct instance *instance);

/* Runs `work`, with the team asleep if this variant has no use for it. */
void instance_work(const struct instance *instance, void (*work)(void *context), void *context);

/* Tells the supervisor that a step of this instance begins. */
void instance_announce(const struct instance *instance, enum activity activity, double cpu_limit,
                       bool may_be_slow);
/* The same for playing a frame, up to the limit past which it has hung. */
void instance_announce_frame(const struct instance *instance);
/* The same for several, which should take about `seconds`. */
void instance_announce_frames(const struct instance *instance, size_t frames, double seconds);

/* Prepares at least one frame and at most `wanted`, unless some are ready. */
void instance_prepare(struct instance *instance, size_t wanted);
/* At most `ready` frames. */
void instance_play(struct instance *instance, size_t frames);
/* Prepares and plays them, in as few calls as it can. `later` more are prepared with them. */
void instance_advance(struct instance *instance, size_t frames, size_t later);
/* Of the frame that was played last. */
void instance_observe(struct instance *instance, struct observer *observer);

/* A write to a guard is a failure. So is a leak, except of a user's case, whose globals and
 * libraries may keep their memory. */
void instance_close(struct instance *instance);
/* The same, but leaves the heap to be destroyed. */
void instance_close_run(struct instance *instance);

/* Of the frame that was played last, and the state after it. */
uint64_t instance_digest(struct instance *instance);

/* Plays two frames, to find what to tell a later heap to expect. */
struct heap_demand instance_dry_run(const struct instance_setup *setup);

/* --- The time that a variant costs, for whatever is not a sample. While it has only the calling
 * thread and never blocks, that is CPU time, which leaves out the neighbours. Otherwise it is wall
 * time.
 */

struct cost_clock {
    bool by_wall;
    long times_blocked;
    double cpu_start;
    int64_t wall_start;
    double cpu_spent; /* by the last stop */
};

/* Looks for other threads, which takes microseconds. `threads` are those of the team that work. */
struct cost_clock cost_clock_make(const struct thread_team *team, size_t threads);
void cost_clock_start(struct cost_clock *clock);
/* Seconds since the start. */
double cost_clock_stop(struct cost_clock *clock);

#endif
