#include "race/measure/scrutiny.h"

#include "race/measure/period.h"

#include <math.h>

/* A frame's cost includes making its input, so one that costs this much more may still fit. */
#define BUDGET_ALLOWANCE 1.5
/* A worst frame this far above the median may have been an interrupt. */
#define SUSPICIOUS_PEAK 2.0
#define CHEAP_REPETITION_SECONDS 0.02

enum { MOST_SINGLE_FRAMES = 1000 };

static size_t count_single_frames(const struct trial *trial, const struct entry_request *entry,
                                  const struct scrutiny_limits *limits, bool thorough) {
    double frame_seconds = entry->schedule.frame_seconds;
    size_t cycle = trial_cycle(trial);
    /* A variant that puts its work off has cheap frames, and must not be given too many. */
    size_t most =
        size_min(MOST_SINGLE_FRAMES, size_max(entry->most_frames, (size_t)2 * LONGEST_PERIOD));
    size_t frames =
        (size_t)fmin(limits->brief_seconds / frame_seconds, (double)most) / cycle * cycle;
    double affordable = thorough ? limits->thorough_seconds / frame_seconds : 0;
    if (affordable >= LONGEST_PERIOD) {
        /* Two of the longest period show its length, and one only that it is there. */
        size_t periods = affordable >= 16 * LONGEST_PERIOD ? 2 : 1;
        frames = size_max(frames, round_up(periods * LONGEST_PERIOD, cycle));
    }
    if (frame_seconds <= BUDGET_ALLOWANCE * limits->budget) {
        frames = size_max(frames, round_up(FRAMES_FOR_P99, cycle));
    }
    /* A recording is played whole, however long it is. */
    frames = trial->recording ? size_max(frames, cycle) : frames;
    return frames >= FRAMES_FOR_A_MEDIAN ? frames : 0;
}

void scrutiny_plan(struct scrutiny *scrutiny, const struct trial *trial,
                   const struct entry_request *entry, const struct scrutiny_limits *limits,
                   bool thorough) {
    if (scrutiny->is_planned && (scrutiny->is_thorough || !thorough)) {
        return;
    }
    size_t frames = count_single_frames(trial, entry, limits, thorough);
    if (frames > scrutiny->profile.frames) {
        *scrutiny = (struct scrutiny){.profile.frames = frames, .wants_repetition = true};
    }
    scrutiny->is_planned = true;
    scrutiny->is_thorough = thorough;
}

void scrutiny_add_repetition(struct scrutiny *scrutiny, const struct trial *trial,
                             const struct schedule *schedule, const double *ns,
                             struct arena *arena) {
    struct frame_profile *profile = &scrutiny->profile;
    profile_add_repetition(profile, ns, arena);
    size_t even =
        even_sample_length(profile->excess, profile->frames, schedule->frames, trial_cycle(trial));
    scrutiny->longer_sample = even > schedule->frames ? even : 0;
    struct frame_times times = summarize_profile(profile, 1);
    bool is_cheap = schedule->frame_seconds * (double)profile->frames < CHEAP_REPETITION_SECONDS;
    bool doubts_peak =
        profile->repetitions == 1 && (is_cheap || times.max > SUSPICIOUS_PEAK * times.p50);
    scrutiny->wants_repetition =
        profile->repetitions < MOST_REPETITIONS && (doubts_peak || scrutiny->longer_sample > 0);

    /* Work that came once in one period's frames could have any period, so it takes two. */
    size_t two_periods = round_up((size_t)2 * LONGEST_PERIOD, trial_cycle(trial));
    if (scrutiny->longer_sample > 0 && !scrutiny->wants_repetition &&
        profile->frames >= LONGEST_PERIOD && profile->frames < two_periods) {
        *profile = (struct frame_profile){.frames = two_periods};
        scrutiny->longer_sample = 0;
        scrutiny->wants_repetition = true;
    }
}
