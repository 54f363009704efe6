/* One frame of a variant's own memory: where lines were fetched and when, and a close-up of which
 * of their bytes were used. */
#ifndef HARNESS_CACHE_PICTURE_H
#define HARNESS_CACHE_PICTURE_H

#include "cache/geometry.h"

#include <stdint.h>

enum {
    PICTURE_BANDS = 32,
    PICTURE_SLICES = 64,
    PICTURE_SPANS = 256,
    CLOSE_UP_LINES = 24,
    MASK_WORDS = LONGEST_LINE / 64,
};

/* Zero is a valid picture of no memory. */
struct picture {
    struct {
        uint64_t start, bytes;
        uint64_t place; /* on the axis, which has the spans end to end */
    } spans[PICTURE_SPANS];
    size_t span_count;
    uint64_t bytes;

    /* Time is in accesses. Slices double their length as the frame goes on. */
    uint64_t duration;
    unsigned slice_shift;
    uint32_t fetches[PICTURE_BANDS][PICTURE_SLICES];

    uint64_t close_up[CLOSE_UP_LINES][MASK_WORDS]; /* a bit for each used byte */
};

void picture_add_span(struct picture *picture, uint64_t start, uint64_t bytes);

/* Times must not decrease. An address outside all spans only moves time on. */
void picture_note(struct picture *picture, uint64_t time, uint64_t address);

static inline size_t picture_slices(const struct picture *picture) {
    return (size_t)(picture->duration >> picture->slice_shift) + 1;
}

/* The line's bits of used bytes, or NULL if the frame did not touch it. */
typedef const uint64_t *used_bytes_of(const void *context, uint64_t line);

/* Tries places spread over the lines that were touched, and takes that of median use. */
void picture_take_close_up(struct picture *picture, size_t line_bytes, used_bytes_of *used,
                           const void *context);

#endif
