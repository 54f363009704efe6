/* Plays two variants side by side, to say where they differ, or that --tolerance allows it. */
#ifndef HARNESS_RACE_VERIFY_DIFFERENCE_H
#define HARNESS_RACE_VERIFY_DIFFERENCE_H

#include "race/duel.h"

/* Every `stride`th frame from `first` is compared, and so is the last. */
struct frame_range {
    size_t first, last, stride;
};

struct difference {
    struct reason reason;    /* REASON_NONE if all was within the duel's tolerance */
    size_t frame;            /* the last that was compared */
    double rounding;         /* the largest error that was allowed */
    bool rounding_grew;      /* past the tolerance, little by little, which ended the comparison */
    uint64_t suspect_digest; /* of that frame */
};

struct difference find_difference(const struct duel *duel, const struct cd_variant *trusted,
                                  const struct cd_variant *suspect, struct frame_range range);

/* For two whose transcripts first differ in `frame`, and that both played `frames`. */
struct difference explain_mismatch(const struct duel *duel, const struct cd_variant *trusted,
                                   const struct cd_variant *suspect, size_t frame, size_t frames);

/* Records in the entry, and warns of, what the tolerance has let through. */
void note_rounding(struct duel *duel, struct entry *entry, const struct difference *difference);

#endif
