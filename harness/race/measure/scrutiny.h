/* A run of single frames, which shows periodic work that an entry's samples would leave out. It is
 * repeated in further processes while what it shows could be noise. */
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
    bool wants_repetition;
    bool has_checked_threads;
};

/* Does nothing if it has been planned as thoroughly already. */
void scrutiny_plan(struct scrutiny *scrutiny, const struct trial *trial,
                   const struct entry_request *entry, const struct scrutiny_limits *limits,
                   bool thorough);

void scrutiny_add_repetition(struct scrutiny *scrutiny, const struct trial *trial,
                             const struct schedule *schedule, const double *ns,
                             struct arena *arena);

#endif
