#include "frame_times.h"

#include "clock.h"
#include "sampler.h"

#include <math.h>
#include <stdlib.h>

/* A frame's cost includes making its input, so one that costs this much more may still fit. */
#define BUDGET_ALLOWANCE 1.5

enum { EMPTY_TRIES = 31 };

size_t frames_in_a_take(const struct arena *arena, double frame_seconds, double seconds) {
    size_t cycle = trial_cycle(arena->trial);
    size_t frames = (size_t)fmin(seconds / frame_seconds, MOST_SINGLE_FRAMES) / cycle * cycle;
    if (frame_seconds <= BUDGET_ALLOWANCE * arena->rig->budget) {
        frames = size_max(frames, round_up(FRAMES_FOR_P99, cycle));
    }
    frames = arena->trial->trace ? size_max(frames, cycle) : frames;
    return frames >= FRAMES_FOR_A_MEDIAN ? frames : 0;
}

static double empty_reading_ns(void) {
    double readings[EMPTY_TRIES];
    for (size_t i = 0; i < EMPTY_TRIES; i++) {
        int64_t start = wall_nanoseconds();
        readings[i] = (double)(wall_nanoseconds() - start);
    }
    return median(readings, EMPTY_TRIES);
}

/* The wall clock is the cheap and fine one. CPU time caps it where the thread was descheduled. */
static double time_frame(struct player *player, double empty_ns) {
    get_ready(player, 1);
    double cpu_start = cpu_seconds();
    int64_t start = wall_nanoseconds();
    player_play(player, 1);
    double wall_ns = net_of((double)(wall_nanoseconds() - start), empty_ns);
    double cpu_ns = (cpu_seconds() - cpu_start) * 1e9;
    return trial_by_wall_clock(player->stage.trial) ? wall_ns : fmin(wall_ns, cpu_ns);
}

struct take {
    struct player *player;
    size_t warm_up_frames, frames;
    double *ns;
};

static void play_take(void *context) {
    const struct take *take = context;
    const struct arena *arena = take->player->setup.arena;
    double empty_ns = empty_reading_ns();
    bring_into_cache(take->player);
    for (size_t i = 0; i < take->warm_up_frames + take->frames; i++) {
        player_announce(take->player, PLAYING, rig_hang_limit(arena->rig, arena->trial), false);
        double ns = time_frame(take->player, empty_ns);
        if (i >= take->warm_up_frames) {
            take->ns[i - take->warm_up_frames] = ns;
        }
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the take writes through it
void time_frames_singly(struct player *player, size_t warm_up_frames, size_t frames, double *ns) {
    player_work(player, play_take, &(struct take){player, warm_up_frames, frames, ns});
}

struct frame_times summarize_takes(const double *takes, size_t frames) {
    if (frames < FRAMES_FOR_A_MEDIAN) {
        return (struct frame_times){0, NAN, NAN, NAN};
    }
    double *ns = must_allocate(frames, sizeof *ns);
    double medians[TAKES];
    for (size_t take = 0; take < TAKES; take++) {
        medians[take] = median(takes + take * frames, frames);
        for (size_t frame = 0; frame < frames; frame++) {
            double relative = takes[take * frames + frame] / medians[take];
            ns[frame] = take == 0 ? relative : fmin(ns[frame], relative);
        }
    }
    qsort(ns, frames, sizeof *ns, compare_doubles);
    /* The quickest takes give the shape, and the middle one the level. */
    double p50 = median(medians, TAKES);
    double scale = p50 / median(ns, frames);
    double p99 = frames >= FRAMES_FOR_P99 ? scale * ns[frames - 1 - frames / 100] : NAN;
    double max = scale * ns[frames - 1];
    free(ns);
    return (struct frame_times){frames, p50, p99, max};
}
