#include "race/measure/phase_times.h"

#include "base/os/clock.h"
#include "race/judge/gap.h"

/* What comes before the first named phase is seldom worth a column. */
#define LEAST_SHARE_OF_FIRST_PHASE 0.02

enum { EMPTY_READINGS = 64 };

struct phase_clock {
    struct instance *instance;
    const struct schedule *schedule;
    struct phase_times times; /* with nanoseconds for shares */
    size_t readings[PHASE_LIMIT];
    size_t current;
    int64_t start;
};

static size_t index_of_phase(struct phase_times *times, const char *name) {
    size_t index = 0;
    while (index < times->count && index + 1 < PHASE_LIMIT &&
           !text_equal(times->names[index].text, name)) {
        index++;
    }
    if (index == times->count) {
        times->names[times->count++] = word_from(name);
    }
    return index;
}

static void stop_phase(struct phase_clock *clock) {
    clock->times.shares[clock->current] += (double)(wall_nanoseconds() - clock->start);
    clock->readings[clock->current]++;
}

static void start_phase(struct phase_clock *clock, const char *name) {
    clock->current = index_of_phase(&clock->times, name);
    clock->start = wall_nanoseconds();
}

static void change_phase(void *clock, const char *name) {
    stop_phase(clock);
    start_phase(clock, name);
}

static double empty_reading_ns(void) {
    double readings[EMPTY_READINGS];
    for (size_t i = 0; i < EMPTY_READINGS; i++) {
        int64_t start = wall_nanoseconds();
        readings[i] = (double)(wall_nanoseconds() - start);
    }
    return median(readings, EMPTY_READINGS);
}

static void play_by_phase(void *context) {
    struct phase_clock *clock = context;
    struct instance *instance = clock->instance;
    const struct trace_hooks hooks = {change_phase, .context = clock};
    instance_announce_frames(instance, clock->schedule->warm_up_frames + 1,
                             clock->schedule->frame_seconds *
                                 (double)clock->schedule->warm_up_frames);
    bring_into_cache(instance, clock->schedule->warm_up_frames);
    instance_advance(instance, clock->schedule->warm_up_frames, 0);
    instance->context.hooks = &hooks;
    for (size_t i = 0; i < clock->schedule->frames; i++) {
        instance_announce_frame(instance);
        prepare_lap(instance, 1);
        start_phase(clock, FIRST_PHASE);
        instance_play(instance, 1);
        stop_phase(clock);
    }
    instance->context.hooks = NULL;
}

struct phase_times time_phases(struct instance *instance, const struct schedule *schedule) {
    struct phase_clock clock = {instance, schedule};
    instance_work(instance, play_by_phase, &clock);
    let_threads_finish(instance, schedule->frame_seconds * (double)schedule->frames);
    double empty_ns = empty_reading_ns();
    double total = 0;
    for (size_t i = 0; i < clock.times.count; i++) {
        total += clock.times.shares[i] =
            net_of(clock.times.shares[i], empty_ns * (double)clock.readings[i]);
    }
    for (size_t i = 0; i < clock.times.count; i++) {
        clock.times.shares[i] /= total;
    }
    return clock.times;
}

/* Of the processes in which the phase came. */
static double typical_share(const struct phase_times *times, size_t count, const char *name) {
    double shares[FEWEST_PROCESSES];
    size_t found = 0;
    for (size_t process = 0; process < count; process++) {
        for (size_t i = 0; i < times[process].count; i++) {
            if (text_equal(times[process].names[i].text, name)) {
                shares[found++] = times[process].shares[i];
            }
        }
    }
    return median(shares, found);
}

void record_phase_times(struct entry_result *result, const struct phase_times *times, size_t count,
                        struct arena *arena) {
    assert(count <= FEWEST_PROCESSES);
    struct phase_times all = {.count = 0};
    for (size_t process = 0; process < count; process++) {
        for (size_t i = 0; i < times[process].count; i++) {
            index_of_phase(&all, times[process].names[i].text);
        }
    }
    double total = 0;
    for (size_t i = 0; all.count > 1 && i < all.count; i++) {
        double share = typical_share(times, count, all.names[i].text);
        total += all.shares[i] = i > 0 || share >= LEAST_SHARE_OF_FIRST_PHASE ? share : 0;
    }
    for (size_t i = 0; i < all.count; i++) {
        if (all.shares[i] > 0) {
            *LIST_APPEND(arena, result->phase_ns) =
                (struct named_figure){arena_text(arena, all.names[i].text),
                                      round_figure(result->ns_per_frame * all.shares[i] / total)};
        }
    }
}
