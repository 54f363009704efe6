/* One core's data caches and TLB, fed with a stream of accesses. Memory for it grows with the
 * highest address and the lines touched, so addresses should be dense from 0. */
#ifndef HARNESS_CACHE_MODEL_H
#define HARNESS_CACHE_MODEL_H

#include "cache/tap.h"
#include "cache/totals.h"

/* Writes into `totals`, which must outlive it. */
struct model *model_create(const struct geometry *geometry, struct miss_totals *totals);
/* Completes the totals. */
void model_finish(struct model *model);

void model_feed(struct model *model, const struct tapped_access *accesses, size_t count);

void model_begin_frame(struct model *model);
void model_begin_phase(struct model *model, const char *name);

/* Between frames: what came before was the warm-up. */
void model_start_counting(struct model *model);
/* Between frames: the next is the last, and goes into the picture. Add the spans to it first. */
void model_start_picture(struct model *model);

enum placing {
    PLACE_KNOWN,   /* read through, as the variant has done before */
    PLACE_NEW,     /* written with data that the variant has yet to see */
    PLACE_FLUSHED, /* out of every cache, but not the TLB */
};

/* Between frames: what the harness does to a range. None of it is counted. */
void model_place(struct model *model, uint64_t start, uint64_t bytes, enum placing placing);

#endif
