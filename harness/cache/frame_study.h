/* Plays the frames of one thread through the cache model, and finds out all that `analyze` tells of
 * them: their misses by cause, phase and instruction, their miss-ratio curve, and their picture.
 * Memory for it grows with the highest address, so addresses should be dense from 0. */
#ifndef HARNESS_CACHE_FRAME_STUDY_H
#define HARNESS_CACHE_FRAME_STUDY_H

#include "cache/stream.h"
#include "cache/totals.h"

/* Writes into `totals`, which must outlive it. */
struct frame_study *study_create(const struct geometry *geometry, struct miss_totals *totals);
/* Completes the totals. */
void study_finish(struct frame_study *study);

/* Sites in the totals are distances from `code_start`. */
void study_touch(struct frame_study *study, const struct touch *touch, uint64_t code_start);

void study_begin_frame(struct frame_study *study);
void study_begin_phase(struct frame_study *study, const char *name);

/* Between frames: what came before was the warm-up. */
void study_start_counting(struct frame_study *study);
/* Between frames: the next is the last, and goes into the picture. Add the spans to it first. */
void study_start_picture(struct frame_study *study);

enum placing {
    PLACE_KNOWN,   /* read through, as the variant has done before */
    PLACE_NEW,     /* written with data that the variant has yet to see */
    PLACE_FLUSHED, /* out of every cache, but not the TLB */
};

/* Between frames: what the harness does to a range. None of it is counted. */
void study_place(struct frame_study *study, uint64_t start, uint64_t bytes, enum placing placing);

#endif
