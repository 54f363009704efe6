/* The input of several frames, made ahead so that the timer need not stop between them. */
#ifndef HARNESS_TAPE_H
#define HARNESS_TAPE_H

#include "storage.h"

struct tape {
    char *frames;
    size_t frame_bytes;
    size_t next;
};

/* Makes room for up to `wanted` frames and returns for how many, which is at least one. */
static inline size_t tape_load(struct tape *tape, struct buffer *buffer, size_t wanted,
                               size_t frame_bytes) {
    const size_t longest_tape = (size_t)32 << 20;
    frame_bytes = round_up(size_max(frame_bytes, 1), 8);
    size_t count = size_max(1, size_min(wanted, longest_tape / frame_bytes));
    *tape = (struct tape){buffer_reserve(buffer, count, frame_bytes), frame_bytes, 0};
    return count;
}

static inline void *tape_frame(const struct tape *tape, size_t index) {
    return tape->frames + index * tape->frame_bytes;
}

static inline void *tape_advance(struct tape *tape) {
    return tape_frame(tape, tape->next++);
}

/* The whole part of a rate, with the fractions carried from frame to frame in `owed`. */
static inline size_t take_owed(double *owed, double rate) {
    size_t whole = (size_t)(*owed + rate);
    *owed += rate - (double)whole;
    return whole;
}

#endif
