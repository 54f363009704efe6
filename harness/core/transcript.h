/* What one variant did in the verified frames of a trial. */
#ifndef HARNESS_TRANSCRIPT_H
#define HARNESS_TRANSCRIPT_H

#include "player.h"

/* Measuring plans its time and memory from this. */
struct appetite {
    size_t bytes; /* the most held between frames */
    struct heap_usage heap;
    double play_seconds, prepare_seconds; /* for a frame, roughly */
    struct gauges gauges;                 /* for a frame, on average */
};

struct transcript {
    struct outcome outcome; /* the rest is valid if this is ok */
    uint64_t digest;
    size_t tally;
    const char *tallied;
    struct appetite appetite;
    size_t frames;
    uint64_t frame_digests[];
};

/* Plays them in a child process. */
struct transcript *transcript_record(const struct arena *arena, const struct cd_variant *variant);
void transcript_free(struct transcript *transcript);

#endif
