/* A stay is a unit's rows in frames that follow each other. All end with the trace, so that it can
 * be played in a loop. */
#ifndef HARNESS_STAYS_H
#define HARNESS_STAYS_H

#include "trace.h"

struct stay_row {
    uint32_t frames_left; /* this one included */
    uint32_t next;        /* the unit's row in the next frame, or this one if it leaves */
    bool arrives;
};

/* One for each row of the trace. Release it with free. */
struct stay_row *find_stays(const struct trace *trace);
size_t count_stays(const struct trace *trace, const struct stay_row *stays);

/* Where a run is in the loop. Zero is before the first frame. */
struct playhead {
    size_t frame; /* the latest */
    size_t played;
};

static inline const struct trace_frame *playhead_advance(struct playhead *head,
                                                         const struct trace *trace) {
    head->frame = head->played++ > 0 && head->frame + 1 < trace->frame_count ? head->frame + 1 : 0;
    return &trace->frames[head->frame];
}

#endif
