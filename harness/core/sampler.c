#include "sampler.h"

#include "cache_state.h"
#include "clock.h"

#include <math.h>

#define SAMPLE_SECONDS 2e-3
/* Where the untimed work between frames dominates, a sample is cut short at this cost. */
#define MOST_SAMPLE_COST 8e-3
#define PILOT_SECONDS 3e-4

enum { WARM_UP_FRAMES = 4, EMPTY_LAPS = 32, EMPTY_TRIES = 7 };

struct sampling {
    struct player *player;
    const struct schedule *schedule;
    struct elapsed empty_lap;
    const struct crew_counters *counters;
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

void bring_into_cache(const struct player *player) {
    if (!trial_is_cold(player->stage.trial)) {
        preload(player->heap, rig_last_cache(player->setup.arena->rig));
    }
}

size_t get_ready(struct player *player, size_t remaining) {
    player_prepare(player, remaining);
    if (trial_is_cold(player->stage.trial)) {
        size_t last_cache_bytes = rig_last_cache(player->setup.arena->rig);
        if (player->setup.sweeps) {
            sweep_caches(last_cache_bytes);
        }
        evict(player->heap, last_cache_bytes);
        return 1;
    }
    return size_min(player->ready, remaining);
}

static void run_laps(struct stopwatch *stopwatch, void *context) {
    struct sampling *sampling = context;
    size_t remaining = sampling->schedule->frames;
    size_t frames = sampling->first_lap;
    for (;;) {
        if (sampling->counters) {
            crew_counters_start(sampling->counters);
        }
        player_play(sampling->player, frames);
        if (sampling->counters) {
            crew_counters_stop(sampling->counters);
        }
        sampling->laps++;
        remaining -= frames;
        if (remaining == 0) {
            return;
        }
        stopwatch_pause(stopwatch);
        frames = get_ready(sampling->player, remaining);
        stopwatch_resume(stopwatch);
    }
}

/* The floor keeps a logarithm possible when a frame is lost in the clock's own jitter. */
double net_of(double gross, double overhead) {
    return fmax(gross - overhead, fmax(gross / 100, 1e-3));
}

static void warm_up_and_time(void *context) {
    struct sampling *sampling = context;
    struct player *player = sampling->player;
    const struct schedule *schedule = sampling->schedule;
    const struct arena *arena = player->setup.arena;
    double expected =
        schedule->frame_seconds * (double)(schedule->warm_up_frames + schedule->frames);
    player_announce(player, PLAYING, rig_hang_limit(arena->rig, arena->trial) + 10 * expected,
                    false);

    /* The timed frames' input is made first, so that making it cannot undo the warm-up. */
    player_prepare(player, schedule->warm_up_frames + schedule->frames);
    bring_into_cache(player);
    for (size_t left = schedule->warm_up_frames; left > 0;) {
        player_prepare(player, left + schedule->frames);
        size_t frames = size_min(player->ready, left);
        player_play(player, frames);
        left -= frames;
    }
    sampling->first_lap = get_ready(player, schedule->frames);
    struct elapsed gross;
    if (!stopwatch_time(run_laps, sampling, &gross)) {
        watch_abandon(player->setup.watch, STATUS_FAILED,
                      "Google Benchmark did not run the sample exactly once");
    }
    double laps = (double)sampling->laps;
    struct elapsed empty_lap = sampling->empty_lap;
    double frames = (double)schedule->frames;
    sampling->sample = (struct sample){{net_of(gross.wall_ns, laps * empty_lap.wall_ns) / frames,
                                        net_of(gross.cpu_ns, laps * empty_lap.cpu_ns) / frames},
                                       laps * empty_lap.cpu_ns / frames};
}

struct sample take_sample(struct player *player, const struct schedule *schedule,
                          struct elapsed empty_lap, const struct crew_counters *counters) {
    struct sampling sampling = {player, schedule, empty_lap, counters};
    player_work(player, warm_up_and_time, &sampling);
    return sampling.sample;
}

static size_t how_many_fit(double budget, double cost, size_t most) {
    return (size_t)fmax(1, fmin(budget / cost, (double)most));
}

struct schedule choose_schedule(struct player *player, const struct appetite *appetite,
                                struct elapsed empty_lap) {
    const struct preset *preset = player->setup.arena->rig->preset;
    size_t cycle = trial_cycle(player->stage.trial);
    double timed = appetite->play_seconds;
    double cost = timed + appetite->prepare_seconds;

    /* Verification's estimate does for a slow frame; a quick one ran cold there. */
    struct schedule pilot = {
        .frames = cycle, .warm_up_frames = WARM_UP_FRAMES, .frame_seconds = cost};
    for (bool settled = timed * (double)cycle > SAMPLE_SECONDS; !settled; pilot.frames *= 4) {
        double start = cpu_seconds();
        struct elapsed time = take_sample(player, &pilot, empty_lap, NULL).time;
        timed = (trial_by_wall_clock(player->stage.trial) ? time.wall_ns : time.cpu_ns) * 1e-9;
        double spent = cpu_seconds() - start;
        cost = fmax(timed, spent / (double)(pilot.warm_up_frames + pilot.frames));
        settled = pilot.frames > cycle && spent > PILOT_SECONDS;
    }

    double frames = fmin(SAMPLE_SECONDS / timed, MOST_SAMPLE_COST / cost);
    struct schedule schedule = {.frames = round_up((size_t)ceil(frames), cycle),
                                .warm_up_frames =
                                    how_many_fit(preset->warm_up_seconds, timed, WARM_UP_FRAMES),
                                .frame_seconds = cost};
    schedule.rounds =
        how_many_fit(preset->entry_seconds,
                     cost * (double)(schedule.warm_up_frames + schedule.frames), preset->rounds);
    return schedule;
}
