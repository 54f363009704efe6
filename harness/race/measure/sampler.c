#include "race/measure/sampler.h"

#include "base/os/clock.h"
#include "base/os/threads.h"
#include "base/statistics.h"
#include "race/measure/period.h"
#include "race/worker/cache_state.h"

#include <math.h>
#include <stdlib.h>

/* Of a sample's CPU time. */
#define NOTICEABLE_SHARE 0.03
#define PATIENCE_SECONDS 1.0
/* What it takes to find that a pool of threads with no work left is asleep. */
#define FALLING_ASLEEP_SECONDS 3e-4

enum { EMPTY_LAPS = 32, EMPTY_TRIES = 7 };

struct sampling {
    struct instance *instance;
    const struct schedule *schedule;
    struct elapsed empty_lap;
    const struct team_counters *counters;
    size_t first_lap, laps;
    struct sample sample;
};

static void run_empty_laps(struct stopwatch *stopwatch, void *context) {
    (void)context;
    for (size_t lap = 1; lap < EMPTY_LAPS; lap++) {
        stopwatch_pause(stopwatch);
        stopwatch_resume(stopwatch);
    }
}

struct elapsed measure_empty_lap(void) {
    double wall_ns[EMPTY_TRIES];
    double cpu_ns[EMPTY_TRIES];
    for (size_t i = 0; i < EMPTY_TRIES; i++) {
        struct elapsed elapsed = {0};
        stopwatch_time(run_empty_laps, NULL, &elapsed);
        wall_ns[i] = elapsed.wall_ns / EMPTY_LAPS;
        cpu_ns[i] = elapsed.cpu_ns / EMPTY_LAPS;
    }
    return (struct elapsed){median(wall_ns, EMPTY_TRIES), median(cpu_ns, EMPTY_TRIES)};
}

void bring_into_cache(const struct instance *instance, size_t warm_up_frames) {
    if (warm_up_frames > 0 && !trial_is_cold(instance->context.trial)) {
        preload(instance);
    }
}

size_t prepare_lap(struct instance *instance, size_t remaining) {
    instance_prepare(instance, remaining);
    if (trial_is_cold(instance->context.trial)) {
        evict(instance);
        if (instance->copy) {
            instance_play(instance, 0); /* the harness's own memory was evicted with the case's */
        }
        return 1;
    }
    return size_min(instance->ready, remaining);
}

static void run_laps(struct stopwatch *stopwatch, void *context) {
    struct sampling *sampling = context;
    size_t remaining = sampling->schedule->frames;
    size_t frames = sampling->first_lap;
    for (;;) {
        if (sampling->counters) {
            team_counters_start(sampling->counters);
        }
        instance_play(sampling->instance, frames);
        if (sampling->counters) {
            team_counters_stop(sampling->counters);
        }
        sampling->laps++;
        remaining -= frames;
        if (remaining == 0) {
            return;
        }
        stopwatch_pause(stopwatch);
        frames = prepare_lap(sampling->instance, remaining);
        stopwatch_resume(stopwatch);
    }
}

/* The floor keeps a logarithm possible when a frame is lost in the clock's own jitter. */
double net_of(double gross, double overhead) {
    return fmax(gross - overhead, fmax(gross / 100, 1e-3));
}

void let_threads_finish(const struct instance *instance, double expected_seconds) {
    if (!has_cpu_clocks && may_have_own_threads(instance) &&
        find_other_threads(&instance->setup.context->team).count > 0) {
        supervisor_stop((struct reason){REASON_UNSEEN_THREADS});
    }
    double seconds = PATIENCE_SECONDS + 10 * expected_seconds;
    if (!wait_for_other_threads(&instance->setup.context->team, seconds)) {
        supervisor_stop((struct reason){REASON_RESTLESS_THREADS, .seconds = seconds});
    }
}

static struct elapsed time_laps(struct sampling *sampling) {
    sampling->first_lap = prepare_lap(sampling->instance, sampling->schedule->frames);
    struct elapsed gross;
    if (!stopwatch_time(run_laps, sampling, &gross)) {
        supervisor_stop((struct reason){REASON_STOPWATCH_FAILED});
    }
    double laps = (double)sampling->laps;
    return (struct elapsed){net_of(gross.wall_ns, laps * sampling->empty_lap.wall_ns),
                            net_of(gross.cpu_ns, laps * sampling->empty_lap.cpu_ns)};
}

/* They may work while the stopwatch is stopped, and after the last frame has returned. */
static struct elapsed time_laps_and_own_threads(struct sampling *sampling, double expected) {
    const struct instance *instance = sampling->instance;
    let_threads_finish(instance, expected);
    double elsewhere = cpu_seconds_elsewhere();
    struct elapsed time = time_laps(sampling);
    double end = wall_seconds();
    let_threads_finish(instance, expected);
    if (instance->setup.context->team.count == 1) {
        time.wall_ns =
            fmax(time.wall_ns, time.cpu_ns + (cpu_seconds_elsewhere() - elsewhere) * 1e9);
    } else {
        /* The team's CPU time is among the others'. */
        double grace = instance->copy ? FALLING_ASLEEP_SECONDS : 0;
        time.wall_ns += fmax(wall_seconds() - end - grace, 0) * 1e9;
    }
    return time;
}

static void warm_up_and_time(void *context) {
    struct sampling *sampling = context;
    struct instance *instance = sampling->instance;
    const struct schedule *schedule = sampling->schedule;
    size_t all_frames = schedule->warm_up_frames + schedule->frames;
    double expected = schedule->frame_seconds * (double)all_frames;
    instance_announce_frames(instance, all_frames, expected);

    /* The timed frames' input is made first, so that making it cannot undo the warm-up. */
    instance_prepare(instance, all_frames);
    size_t threads = find_other_threads(&instance->setup.context->team).count;
    bool has_own_threads = threads > 0 && may_have_own_threads(instance);
    long blocked = times_blocked();
    double elsewhere = cpu_seconds_elsewhere();
    bring_into_cache(instance, schedule->warm_up_frames);
    instance_advance(instance, schedule->warm_up_frames, schedule->frames);
    struct elapsed time =
        has_own_threads ? time_laps_and_own_threads(sampling, expected) : time_laps(sampling);
    double noticeable_ns = NOTICEABLE_SHARE * time.cpu_ns;
    /* A built-in variant blocks only by accident, as when a virtual machine waits for a page. */
    bool was_blocked = !is_trusted(instance->setup.variant) && times_blocked() > blocked &&
                       time.wall_ns - time.cpu_ns > noticeable_ns;
    instance->started_threads |= find_other_threads(&instance->setup.context->team).count > threads;
    let_threads_finish(instance, expected);
    bool used_threads = (has_own_threads || threads == 0) &&
                        (cpu_seconds_elsewhere() - elsewhere) * 1e9 > noticeable_ns;

    double frames = (double)schedule->frames;
    sampling->sample = (struct sample){{time.wall_ns / frames, time.cpu_ns / frames},
                                       (double)sampling->laps * sampling->empty_lap.cpu_ns / frames,
                                       was_blocked || used_threads};
}

struct sample take_sample(struct instance *instance, const struct schedule *schedule,
                          struct elapsed empty_lap, const struct team_counters *counters) {
    struct sampling sampling = {instance, schedule, empty_lap, counters};
    instance_work(instance, warm_up_and_time, &sampling);
    return sampling.sample;
}

enum { EMPTY_READINGS = 31 };

static double empty_reading_ns(struct cost_clock *clock) {
    double readings[EMPTY_READINGS];
    for (size_t i = 0; i < EMPTY_READINGS; i++) {
        cost_clock_start(clock);
        readings[i] = cost_clock_stop(clock) * 1e9;
    }
    return median(readings, EMPTY_READINGS);
}

struct repetition {
    struct instance *instance;
    size_t warm_up_frames, frames;
    double *ns;
};

static void play_repetition(void *context) {
    const struct repetition *repetition = context;
    struct instance *instance = repetition->instance;
    struct cost_clock clock =
        cost_clock_make(&instance->setup.context->team, instance_threads(instance));
    double empty_ns = empty_reading_ns(&clock);
    bring_into_cache(instance, repetition->warm_up_frames);
    for (size_t i = 0; i < repetition->warm_up_frames + repetition->frames; i++) {
        instance_announce_frame(instance);
        prepare_lap(instance, 1);
        cost_clock_start(&clock);
        instance_play(instance, 1);
        double ns = net_of(cost_clock_stop(&clock) * 1e9, empty_ns);
        if (i >= repetition->warm_up_frames) {
            repetition->ns[i - repetition->warm_up_frames] = ns;
        }
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the repetition writes through it
void time_frames_singly(struct instance *instance, size_t warm_up_frames, size_t frames,
                        double *ns) {
    instance_work(instance, play_repetition,
                  &(struct repetition){instance, warm_up_frames, frames, ns});
}

void profile_add_repetition(struct frame_profile *profile, const double *ns, struct arena *arena) {
    assert(profile->frames > 0);
    bool is_first = profile->repetitions++ == 0;
    if (is_first) {
        profile->relative = arena_allocate(arena, profile->frames, sizeof *profile->relative);
        profile->excess = arena_allocate(arena, profile->frames, sizeof *profile->excess);
    }
    double *excess = arena_allocate(arena, profile->frames, sizeof *excess);
    find_excess(ns, profile->frames, excess);
    profile->median_ns = median(ns, profile->frames);
    for (size_t frame = 0; frame < profile->frames; frame++) {
        double relative = ns[frame] / profile->median_ns;
        profile->relative[frame] = is_first ? relative : fmin(profile->relative[frame], relative);
        profile->excess[frame] =
            is_first ? excess[frame] : fmin(profile->excess[frame], excess[frame]);
    }
}

double profile_mean_ns(const struct frame_profile *profile) {
    return profile->median_ns * mean_of(profile->relative, profile->frames);
}

struct frame_times summarize_profile(const struct frame_profile *profile, double mean_ns) {
    size_t frames = profile->frames;
    if (profile->repetitions == 0) {
        return (struct frame_times){NAN, NAN, NAN};
    }
    double *sorted = must_copy(profile->relative, frames, sizeof *sorted);
    qsort(sorted, frames, sizeof *sorted, compare_doubles);
    double scale = mean_ns / mean_of(sorted, frames);
    double p50 = scale * median(sorted, frames);
    double p99 = frames >= FRAMES_FOR_P99 ? scale * sorted[frames - 1 - frames / 100] : NAN;
    double max = scale * sorted[frames - 1];
    free(sorted);
    return (struct frame_times){round_figure(p50), round_figure(p99), round_figure(max), frames};
}
