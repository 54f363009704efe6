/* Takes samples of one instance, and times its frames one by one, inside a measuring process. */
#ifndef HARNESS_RACE_MEASURE_SAMPLER_H
#define HARNESS_RACE_MEASURE_SAMPLER_H

#include "base/os/clock.h"
#include "base/os/counters.h"
#include "race/machine/stopwatch.h"
#include "race/worker/instance.h"

/* How an entry is sampled, the same in every process. */
struct schedule {
    size_t frames;           /* in a sample; 0 until it has been chosen */
    size_t warm_up_frames;   /* 0 if the caches are left as they are */
    size_t settling_samples; /* that open a long turn, and do not count */
    double frame_seconds;    /* a rough cost, with what is not timed */
    double sample_seconds;   /* likewise, but the same for close rivals; it sets the rounds */
};

static inline bool needs_wall_clock(const struct trial *trial) {
    return !has_cpu_clocks || trial_by_wall_clock(trial);
}

/* In nanoseconds for each frame. */
struct sample {
    struct elapsed
        time; /* its wall time is no less than the CPU time of the variant's own threads */
    double stopwatch_ns; /* its own cost, which has been taken off */
    bool waited;         /* it blocked, or other threads worked: CPU time misses some of its cost */
};

/* What the stopwatch reads when it is started and stopped with nothing in between. */
struct elapsed measure_empty_lap(void);

/* A reading less the clock's own cost. */
double net_of(double gross, double overhead);

/* Before so many frames of warm-up: brings back what rivals pushed out, unless the trial is cold.
 */
void bring_into_cache(const struct instance *instance, size_t warm_up_frames);
/* The untimed work before a lap of up to `remaining` frames. Returns how many the lap has. */
size_t prepare_lap(struct instance *instance, size_t remaining);
/* Returns once the variant's own threads are idle, so that they do no work in a rival's time. */
void let_threads_finish(const struct instance *instance, double expected_seconds);

/* Warms up, then times the schedule's frames. The stopwatch and `counters`, which may be NULL, stop
 * while input is made or memory is evicted. */
struct sample take_sample(struct instance *instance, const struct schedule *schedule,
                          struct elapsed empty_lap, const struct team_counters *counters);

/* --- Frames timed one by one, so that a rehash or a compaction shows. */

/* The same frames are played in up to three repetitions, each in its own process. A frame's time
 * comes from its quickest repetition, which keeps what the code does and drops the interrupts. */
enum { MOST_REPETITIONS = 3, FRAMES_FOR_A_MEDIAN = 10, FRAMES_FOR_P99 = 100 };

/* Zero is valid, and wants no frames. */
struct frame_profile {
    size_t frames, repetitions;
    double *relative; /* each frame's least time, over the median of its repetition */
    double *excess;   /* likewise, by how much it stands out: see period.h */
    double median_ns; /* of the last repetition */
};

/* In the measuring process. */
void time_frames_singly(struct instance *instance, size_t warm_up_frames, size_t frames,
                        double *ns);

void profile_add_repetition(struct frame_profile *profile, const double *ns, struct arena *arena);
double profile_mean_ns(const struct frame_profile *profile);

/* Scaled to the entry's mean, since the machine's speed differs from process to process. */
struct frame_times summarize_profile(const struct frame_profile *profile, double mean_ns);

#endif
