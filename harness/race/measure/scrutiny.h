/* What an entry is put through besides its samples, so that they leave none of its work out: a run
 * of single frames, which shows periodic work, and exports, which show work that was put off.
 * Either is repeated in further processes while what it shows could be noise. */
#ifndef HARNESS_RACE_MEASURE_SCRUTINY_H
#define HARNESS_RACE_MEASURE_SCRUTINY_H

#include "race/measure/process_run.h"
#include "race/measure/sampler.h"

struct scrutiny_limits {
    double brief_seconds;    /* for the single frames of any entry */
    double thorough_seconds; /* for those of an entry that could win */
    double budget;           /* a frame that may fit it gets enough for a p99 */
};

/* Zero is valid. */
struct scrutiny {
    bool is_planned, is_thorough;
    struct frame_profile profile;
    size_t longer_sample; /* the frames that a sample needs for its share of periodic work, or 0 */
    bool wants_repetition, wants_exports;
    bool has_checked_threads;
    size_t suspicious_exports; /* in a row */
};

/* Does nothing if it has been planned as thoroughly already. */
void scrutiny_plan(struct scrutiny *scrutiny, const struct trial *trial,
                   const struct entry_request *entry, const struct scrutiny_limits *limits,
                   bool thorough);

static inline bool scrutiny_is_pending(const struct scrutiny *scrutiny) {
    return scrutiny->wants_repetition || scrutiny->wants_exports;
}

void scrutiny_add_repetition(struct scrutiny *scrutiny, const struct trial *trial,
                             const struct schedule *schedule, const double *ns,
                             struct arena *arena);

/* Returns REASON_DEFERRED_WORK once that is certain, and otherwise REASON_NONE. */
struct reason scrutiny_add_exports(struct scrutiny *scrutiny, struct export_times times,
                                   double frame_seconds);

#endif
