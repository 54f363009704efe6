#include "profile/frame_log.h"

#include "results/results.h"

#include <math.h>

/* A longer series is thinned to half, which keeps its spikes. */
enum { MOST_FRAMES = 1 << 15, SPIKE_FACTOR = 2 };

static double weight_of(const struct logged_frame *frame) {
    return frame->counts ? (double)first_level_misses(frame->counts->of) : frame->cpu_seconds;
}

/* The earlier, unless the later has more to tell. */
static struct logged_frame keep_one(struct frame_log *log, struct logged_frame earlier,
                                    struct logged_frame later) {
    bool keeps_later = !earlier.counts != !later.counts
                           ? later.counts != NULL
                           : !(weight_of(&later) <= SPIKE_FACTOR * weight_of(&earlier));
    struct count_sums *spare = keeps_later ? earlier.counts : later.counts;
    if (spare) {
        *LIST_APPEND(log->arena, log->spare_counts) = spare;
    }
    return keeps_later ? later : earlier;
}

static void add_frame(struct frame_log *log, struct logged_frame frame) {
    if (log->pending > 0) {
        struct logged_frame *last = &log->frames.items[log->frames.count - 1];
        *last = keep_one(log, *last, frame);
        log->pending--;
        return;
    }
    if (log->frames.count == MOST_FRAMES) {
        log->frames.count /= 2;
        for (size_t i = 0; i < log->frames.count; i++) {
            log->frames.items[i] =
                keep_one(log, log->frames.items[2 * i], log->frames.items[2 * i + 1]);
        }
        log->span = 2 * log->span + 1;
    }
    *LIST_APPEND(log->arena, log->frames) = frame;
    log->pending = log->span;
}

static void note_counted(struct frame_log *log, uint64_t number) {
    if (log->counted.count == 0 || log->counted.items[log->counted.count - 1].last + 1 != number) {
        LIST_APPEND(log->arena, log->counted)->first = number;
    }
    log->counted.items[log->counted.count - 1].last = number;
}

/* The frame after a traced one still has the profiler's data in its caches. */
void log_frame(struct frame_log *log, struct frame_ending ending) {
    struct logged_frame frame = {ending.number, NAN, NAN};
    if (!ending.was_traced && !log->was_traced) {
        frame.seconds = (double)(ending.nanoseconds - log->last_nanoseconds) * 1e-9;
        frame.cpu_seconds = (double)(ending.cpu_nanoseconds - log->last_cpu_nanoseconds) * 1e-9;
    }
    if (ending.counts && ending.number > 0) {
        frame.counts = log->spare_counts.count > 0
                           ? log->spare_counts.items[--log->spare_counts.count]
                           : arena_allocate(log->arena, 1, sizeof *frame.counts);
        memcpy(frame.counts->of, ending.counts, sizeof frame.counts->of);
        note_counted(log, ending.number);
    }
    if (ending.number > 0) {
        add_frame(log, frame);
    }
    log->last_nanoseconds = ending.nanoseconds;
    log->last_cpu_nanoseconds = ending.cpu_nanoseconds;
    log->was_traced = ending.was_traced;
}

/* --- Figures. */

bool has_timed_frames(const struct frame_log *log) {
    bool found = false;
    FOR_EACH(frame, log->frames) {
        found |= !isnan(frame->seconds);
    }
    return found;
}

void describe_frames(struct profile_result *profile, const struct frame_log *log,
                     const struct profile_builder *builder) {
    struct arena *arena = builder->arena;
    struct frame_series *series = &profile->series;
    FOR_EACH(range, log->counted) {
        *LIST_APPEND(arena, profile->windows) = *range;
    }
    FOR_EACH(frame, log->frames) {
        struct arena scratch = {0};
        struct profile_builder alone = {builder->attribution, &scratch, 1, builder->costs};
        struct traffic traffic =
            frame->counts ? traffic_of_counts(&alone, frame->counts) : (struct traffic){0};
        *LIST_APPEND(arena, series->frames) = frame->number;
        *LIST_APPEND(arena, series->seconds) = round_figure(frame->seconds);
        *LIST_APPEND(arena, series->cpu_seconds) = round_figure(frame->cpu_seconds);
        *LIST_APPEND(arena, series->misses) = frame->counts ? count_at(&traffic.misses, 0) : NAN;
        *LIST_APPEND(arena, series->miss_seconds) =
            frame->counts ? round_figure(total_miss_cost(&traffic) * 1e-9) : NAN;
        arena_free(&scratch);
    }
}
