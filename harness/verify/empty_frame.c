#include "verify/empty_frame.h"

#include "platform/clock.h"
#include "stats/period.h"
#include "workloads/user_duel.h"

#include <math.h>

/* Verification reads its clocks around a cold frame, which alone can take microseconds. */
#define CLEARLY_WORKING_SECONDS 1e-4

/* An empty frame with calls of cd_phase takes up to this multiple of one without. */
#define EMPTY_RATIO 2.5
/* Where input is made between frames, each is timed alone, with the jitter of the clock. Making
 * much input also takes the frame's code out of the caches. */
#define JITTER_NS 8.0
#define SHARE_OF_PREPARING 1e-3
#define MOST_FOR_COLD_CODE_NS 200.0

enum { TRIES = 5 };

/* The mean of enough frames to hold any periodic work, or infinity once it must be over `limit`. */
static double time_frames(struct instance *instance, double limit_ns) {
    const size_t frames = LONGEST_PERIOD;
    double total_ns = 0;
    for (size_t left = frames; left > 0;) {
        instance_announce_frame(instance);
        instance_prepare(instance, left);
        size_t ready = instance->ready;
        int64_t start = wall_nanoseconds();
        int64_t begun = wall_nanoseconds();
        instance_play(instance, ready);
        total_ns += (double)((wall_nanoseconds() - begun) - (begun - start));
        left -= ready;
        if (total_ns > limit_ns * (double)frames) {
            return INFINITY;
        }
    }
    return total_ns / (double)frames;
}

static double time_empty_frames(const struct instance *instance) {
    struct instance_setup setup = instance->setup;
    setup.variant = empty_case(functions_of(setup.variant).prepare != NULL);
    struct instance empty;
    instance_open(&empty, &setup);
    double least_ns = INFINITY;
    for (size_t i = 0; i < TRIES; i++) {
        least_ns = fmin(least_ns, time_frames(&empty, INFINITY));
    }
    return least_ns;
}

bool has_empty_frames(struct instance *instance, const struct resource_usage *usage) {
    if (usage->play_seconds > CLEARLY_WORKING_SECONDS) {
        return false;
    }
    double empty_ns = time_empty_frames(instance);
    double limit_ns = EMPTY_RATIO * empty_ns;
    if (functions_of(instance->setup.variant).prepare) {
        limit_ns = 1.25 * empty_ns + JITTER_NS +
                   fmin(SHARE_OF_PREPARING * usage->prepare_seconds * 1e9, MOST_FOR_COLD_CODE_NS);
    }
    /* A disturbance only adds time, so one try that is fast enough decides. */
    bool is_empty = false;
    for (size_t i = 0; i < TRIES && !is_empty; i++) {
        is_empty = time_frames(instance, limit_ns) <= limit_ns;
    }
    return is_empty;
}
