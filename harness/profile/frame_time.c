#include "profile/frame_time.h"

#include "base/statistics.h"
#include "results/results.h"

#include <math.h>

/* Frames this near to each other are taken to do the same work. */
enum { NEIGHBOURS = 8 };
/* Half of what the fastest cores need, when all misses overlap and none goes past L2. */
#define LEAST_NS_FOR_AN_ACCESS 0.03
#define LEAST_NS_FOR_A_MISS 0.15
/* A function that this many samples should have hit may have had none, by chance. */
#define UNLUCKY_SAMPLES 3.0

static bool has_any_near(const number_list *values, size_t index) {
    bool found = false;
    for (size_t i = index - size_min(index, NEIGHBOURS);
         i < size_min(index + NEIGHBOURS + 1, values->count); i++) {
        found |= !isnan(values->items[i]);
    }
    return found;
}

/* Of those that are known, where `others` has a known one nearby. */
static double median_near(const number_list *values, const number_list *others, size_t *count) {
    double *near = must_allocate(values->count + 1, sizeof *near);
    *count = 0;
    for (size_t i = 0; i < values->count; i++) {
        if (!isnan(values->items[i]) && has_any_near(others, i)) {
            near[(*count)++] = values->items[i];
        }
    }
    double middle = *count > 0 ? median(near, *count) : NAN;
    free(near);
    return middle;
}

/* If no core could do a function's traced work in its measured time, it does far more in the traced
 * frames, as in a hitch or a battle, and loses its measured share. Its copies are sampled in the C
 * library, and its fights cost nothing unless the threads run at once. */
static double estimate_extra_work(struct profile_result *profile,
                                  const struct time_samples *samples) {
    const struct measured_time *time = &profile->time;
    double frame = fmax(time->traced_seconds, time->cpu_seconds);
    double unseen_share = share_of_c_library(samples) + UNLUCKY_SAMPLES / (double)time->samples;
    double extra = 0;
    FOR_EACH(function, profile->functions) {
        const struct traffic *traffic = &function->traffic;
        double seconds = (estimated_time(traffic) - traffic->cost.coherence) * 1e-9;
        double most_share = fmin(function->time_share + unseen_share, 1); /* 1 if unsampled */
        double least_ns = LEAST_NS_FOR_AN_ACCESS * traffic->accesses +
                          LEAST_NS_FOR_A_MISS * count_at(&traffic->misses, 0);
        if (least_ns * 1e-9 > most_share * frame && seconds > LEAST_GAIN * frame) {
            function->time_share = NAN;
            extra += seconds;
        }
    }
    return extra;
}

/* A frame is either timed or simulated, so the two are compared where they meet. */
void describe_time(struct profile_result *profile, const struct time_samples *samples,
                   const struct cost_table *costs, bool has_chosen_frames) {
    const struct frame_series *series = &profile->series;
    struct measured_time *time = &profile->time;
    size_t count = 0;
    time->cpu_seconds = median_near(&series->cpu_seconds, &series->cpu_seconds, &time->frames);
    time->seconds = median_near(&series->seconds, &series->seconds, &count);
    time->traced_seconds = median_near(&series->cpu_seconds, &series->miss_seconds, &count);
    double waiting = median_near(&series->miss_seconds, &series->cpu_seconds, &count);

    double extra = has_chosen_frames && count > 0 ? estimate_extra_work(profile, samples) : 0;
    time->extra_seconds = extra > 0 ? round_figure(extra) : NAN;
    if (extra > 0) {
        /* The frames next to the traced ones may have that work too. */
        time->traced_seconds = fmax(time->traced_seconds, time->cpu_seconds + extra);
        waiting = total_miss_cost(&profile->traffic) * 1e-9;
    }
    time->traced_seconds = round_figure(time->traced_seconds);

    double most = 0;
    FOR_EACH(function, profile->functions) {
        most = fmin(most + most_waiting_in(function, profile, costs), 1);
    }
    time->most_memory_share = count > 0 ? round_figure(most) : NAN;
    time->memory_share = count > 0 ? round_figure(fmin(waiting / time->traced_seconds, most)) : NAN;
    time->unmeasured = time->frames > 0           ? NULL
                       : series->frames.count > 0 ? "all frames were traced, which slows them down"
                                                  : "the whole run was traced, which slows it down";
}
