#include "plan/limits.h"

#include "machine/build.h"

#include <math.h>

enum { HANG_SECONDS = 5, LARGE_ITEM_BYTES = 128 };

bool parse_budget(const char *text, double *seconds, struct failure *failure) {
    return !text || (parse_duration(text, seconds) && *seconds >= 1e-9 && *seconds <= 3600) ||
           FAIL(failure,
                "--budget takes the time of a frame, such as 2ms, 500us or 60fps, not '%.80s'",
                text);
}

/* A share, or a percentage. The empty text is the option without a value. */
static bool parse_tolerance(const char *text, double *tolerance, struct failure *failure) {
    const double largest = 0.1;
    *tolerance = text ? DEFAULT_TOLERANCE : 0;
    return !text || !*text ||
           (parse_share(text, tolerance) && *tolerance >= 0 && *tolerance <= largest) ||
           FAIL(failure,
                "--tolerance takes a share from 0 to %g, such as 1e-4 or 0.01%%, not '%.80s'",
                largest, text);
}

bool parse_limits(struct limits *limits, const struct limit_choices *choices,
                  struct failure *failure) {
    *limits = (struct limits){0};
    if (choices->frame_limit &&
        (!parse_duration(choices->frame_limit, &limits->frame_limit) || limits->frame_limit <= 0)) {
        return FAIL(failure, "--frame-limit takes a time such as 500ms or 5s, not '%.80s'",
                    choices->frame_limit);
    }
    return parse_tolerance(choices->tolerance, &limits->tolerance, failure) &&
           parse_budget(choices->budget, &limits->budget, failure) &&
           find_preset(choices->preset, &limits->preset, failure);
}

static double slowdown_of_build(void) {
    return build_is_fit_for_timing() ? 1 : 5;
}

/* Most duels are decided at once, so those that are not can have several shares. */
struct duel_time duel_time_for(const struct limits *limits, size_t duels) {
    double most = limits->preset->most_duel_seconds;
    double share = limits->preset->spare_seconds / (double)size_max(duels, 1);
    return (struct duel_time){.for_all = fmin(share / 4, most),
                              .for_contenders = fmin(4 * share, most),
                              .for_single_frames = fmin(share, most) / 16,
                              .for_a_long_run = fmin(1.5 * share, most)};
}

double frame_limit_for(const struct limits *limits, const struct trial *trial) {
    const struct preset *preset = limits->preset;
    double limit =
        preset->frame_base + preset->frame_per_item * (double)trial->n *
                                 fmax(1, (double)trial_item_bytes(trial) / LARGE_ITEM_BYTES);
    if (trial->workload->is_users) {
        /* Nothing is known of how much work an item is. */
        limit = limits->default_sizes ? preset->frame_cap : fmax(limit, 4 * preset->frame_cap);
    } else if (limits->default_sizes) {
        limit =
            fmin(limit, fmin(preset->frame_cap, preset->sample_cap / (double)trial_cycle(trial)));
    }
    return limits->frame_limit > 0 ? limits->frame_limit : limit * slowdown_of_build();
}

double hang_limit_for(const struct limits *limits, const struct trial *trial) {
    double bytes = (double)(trial->n * trial_item_bytes(trial));
    double seconds =
        HANG_SECONDS + 4 * frame_limit_for(limits, trial) + 5e-8 * bytes * slowdown_of_build();
    return seconds * (double)trial_threads(trial);
}
