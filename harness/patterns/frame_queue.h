/* The input of several frames, made ahead so that the timer need not stop between them. */
#ifndef HARNESS_PATTERNS_FRAME_QUEUE_H
#define HARNESS_PATTERNS_FRAME_QUEUE_H

#include "base/storage.h"

enum { MOST_QUEUED_BYTES = 32 << 20 };

struct frame_queue {
    char *frames;
    size_t frame_bytes;
    size_t next;
};

/* Makes room for up to `wanted` frames and returns for how many, which is at least one. */
static inline size_t frame_queue_load(struct frame_queue *queue, struct buffer *buffer,
                                      size_t wanted, size_t frame_bytes) {
    frame_bytes = round_up(size_max(frame_bytes, 1), 8);
    size_t count = size_max(1, size_min(wanted, MOST_QUEUED_BYTES / frame_bytes));
    *queue = (struct frame_queue){buffer_reserve(buffer, count, frame_bytes), frame_bytes, 0};
    return count;
}

static inline void *frame_queue_at(const struct frame_queue *queue, size_t index) {
    return queue->frames + index * queue->frame_bytes;
}

static inline void *frame_queue_advance(struct frame_queue *queue) {
    return frame_queue_at(queue, queue->next++);
}

/* The whole part of a rate, with the fractions carried from frame to frame in `owed`. */
static inline size_t take_owed(double *owed, double rate) {
    size_t whole = (size_t)(*owed + rate);
    *owed += rate - (double)whole;
    return whole;
}

#endif
