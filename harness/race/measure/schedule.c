#include "race/measure/schedule.h"

#include "race/worker/instance.h"

#include <math.h>

/* Short, so that rivals in one round meet the machine in the same state. */
#define SAMPLE_SECONDS 5e-4
/* Where the untimed work between frames dominates, a sample is cut short at this cost. */
#define MOST_SAMPLE_COST 2e-3
#define PILOT_SECONDS 2e-4
#define SLOW_FRAME_SECONDS 2e-3

/* An entry shares a schedule if it is this close to the fastest that has it, or to the slowest. A
 * first estimate of its cost can be out by a factor of two. */
#define NEAR_FASTEST_RATIO 3.0
#define NEAR_SLOWEST_RATIO 1.5

#define FAR_BEHIND_RATIO 4.0
/* Frames within this of their mean can stand for each other. */
#define EVEN_RATIO 1.4

enum { WARM_UP_FRAMES = 4, FRAMES_FOR_EACH_WARM_UP_FRAME = 8 };

/* A last cache resists scans, and takes in a large array only over many passes. On a Zen 5, the
 * tenth pass over 16 MiB took 2.8 times as long as the later ones, and the fortieth still 1.1
 * times. */
enum { SETTLING_FRAMES = 256, FEWEST_SETTLING_FRAMES = 3 };
#define LEAST_SETTLING_SECONDS 0.004 /* for frames that each touch only a part of the data */
#define SETTLING_SHARE 8.0           /* of the time for an entry's samples, at most */

static size_t how_many_fit(double budget, double cost, size_t most) {
    return (size_t)fmax(1, fmin(budget / cost, (double)most));
}

static size_t samples_to_settle(struct frame_cost cost, size_t frames_in_sample,
                                const struct sampling_limits *limits) {
    double frames = fmin(fmax(SETTLING_FRAMES, LEAST_SETTLING_SECONDS / cost.in_all),
                         SETTLING_SHARE * limits->entry_seconds / cost.in_all);
    frames = fmin(limits->settling_effort * frames, (double)cost.most_frames);
    return limits->has_long_turns && frames >= FEWEST_SETTLING_FRAMES
               ? (size_t)frames / frames_in_sample
               : 0;
}

size_t rounds_for(const struct schedule *schedule, const struct sampling_limits *limits) {
    return how_many_fit(limits->entry_seconds, schedule->sample_seconds, limits->rounds);
}

static struct frame_cost verified_cost(const struct resource_usage *usage) {
    return (struct frame_cost){usage->play_seconds, usage->play_seconds + usage->prepare_seconds};
}

/* The first frame does not count, since it may set up what the others only keep in order. */
static struct frame_cost run_pilots(struct instance *instance, size_t most_frames,
                                    struct elapsed empty_lap) {
    size_t threads = instance_threads(instance);
    struct schedule pilot = {.frames = 1};
    take_sample(instance, &pilot, empty_lap, NULL);
    for (;; pilot.frames *= 4) {
        struct cost_clock clock = cost_clock_make(&instance->setup.context->team, threads);
        cost_clock_start(&clock);
        struct sample sample = take_sample(instance, &pilot, empty_lap, NULL);
        double spent = cost_clock_stop(&clock);
        double timed =
            (sample.waited || threads > 1 ? sample.time.wall_ns : sample.time.cpu_ns) * 1e-9;
        double frames = (double)pilot.frames;
        if (timed * frames > PILOT_SECONDS || (pilot.frames > 1 && spent > 10 * PILOT_SECONDS) ||
            16 * pilot.frames > most_frames) {
            return (struct frame_cost){timed, fmax(timed, spent / frames)};
        }
    }
}

struct frame_cost find_frame_cost(struct instance *instance, const struct resource_usage *usage,
                                  size_t most_frames, struct elapsed empty_lap) {
    struct frame_cost cost = usage->play_seconds > SLOW_FRAME_SECONDS
                                 ? verified_cost(usage)
                                 : run_pilots(instance, most_frames, empty_lap);
    cost.most_frames = most_frames;
    return cost;
}

static struct schedule schedule_for(struct frame_cost cost, size_t cycle,
                                    const struct sampling_limits *limits) {
    double frames = fmin(SAMPLE_SECONDS / cost.timed, MOST_SAMPLE_COST / cost.in_all);
    frames = fmax(1, fmin(frames, (double)cost.most_frames / (double)(limits->rounds + 2)));
    struct schedule schedule = {
        .frames = round_up((size_t)ceil(frames), cycle),
        .warm_up_frames =
            size_max(how_many_fit(limits->warm_up_seconds, cost.timed, WARM_UP_FRAMES),
                     (size_t)frames / FRAMES_FOR_EACH_WARM_UP_FRAME)};
    schedule.settling_samples = samples_to_settle(cost, schedule.frames, limits);
    schedule.sample_seconds = cost.in_all * (double)(schedule.warm_up_frames + schedule.frames);
    return schedule;
}

/* The highest cost that shares a schedule with `fastest`. */
static double slowest_near(double fastest, const struct frame_cost *costs, size_t count) {
    double slowest = fastest;
    for (double before = -1; before < slowest;) {
        before = slowest;
        double reach = fmax(NEAR_FASTEST_RATIO * fastest, NEAR_SLOWEST_RATIO * slowest);
        for (size_t i = 0; i < count; i++) {
            slowest = costs[i].timed <= reach ? fmax(slowest, costs[i].timed) : slowest;
        }
    }
    return slowest;
}

/* The geometric mean of the costs in that range. */
static struct frame_cost typical_cost(double fastest, double slowest,
                                      const struct frame_cost *costs, size_t count) {
    struct frame_cost logs = {.most_frames = SIZE_MAX};
    double members = 0;
    for (size_t i = 0; i < count; i++) {
        if (costs[i].timed >= fastest && costs[i].timed <= slowest) {
            logs.timed += log(costs[i].timed);
            logs.in_all += log(costs[i].in_all);
            logs.most_frames = size_min(logs.most_frames, costs[i].most_frames);
            members++;
        }
    }
    return (struct frame_cost){exp(logs.timed / members), exp(logs.in_all / members),
                               logs.most_frames};
}

void choose_schedules(const struct frame_cost *costs, size_t count, size_t cycle,
                      const struct sampling_limits *limits, struct schedule *schedules) {
    for (double slowest = -1;;) {
        double fastest = INFINITY;
        for (size_t i = 0; i < count; i++) {
            fastest = costs[i].timed > slowest ? fmin(fastest, costs[i].timed) : fastest;
        }
        if (isinf(fastest)) {
            return;
        }
        slowest = slowest_near(fastest, costs, count);
        struct schedule shared =
            schedule_for(typical_cost(fastest, slowest, costs, count), cycle, limits);
        for (size_t i = 0; i < count; i++) {
            if (costs[i].timed >= fastest && costs[i].timed <= slowest) {
                schedules[i] = shared;
                schedules[i].frame_seconds = costs[i].in_all;
            }
        }
    }
}

struct schedule schedule_if_far_behind(const struct trial *trial,
                                       const struct resource_usage *usage, double fastest_seconds,
                                       const struct sampling_limits *limits) {
    if (usage->play_seconds < fmax(SLOW_FRAME_SECONDS, FAR_BEHIND_RATIO * fastest_seconds) ||
        trial->recording) {
        return (struct schedule){0};
    }
    double even_seconds = EVEN_RATIO * usage->play_seconds;
    bool needs_warm_up =
        usage->first_play_seconds > even_seconds || usage->play_seconds < 10 * SLOW_FRAME_SECONDS;
    size_t frames = usage->longest_play_seconds > even_seconds ? trial_cycle(trial) : 1;
    struct frame_cost cost = verified_cost(usage);
    cost.most_frames = SIZE_MAX;
    return (struct schedule){.frames = frames,
                             .warm_up_frames = needs_warm_up,
                             .settling_samples = samples_to_settle(cost, frames, limits),
                             .frame_seconds = cost.in_all,
                             .sample_seconds = INFINITY};
}
