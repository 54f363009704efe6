/* The input of the frames of `history`: generated along the actors' paths, or from a recording. */
#ifndef HARNESS_PATTERNS_HISTORY_FRAME_H
#define HARNESS_PATTERNS_HISTORY_FRAME_H

#include "base/digest.h"
#include "base/random.h"
#include "history/history.h"
#include "patterns/trace/recording.h"

/* --- The actors' paths for `history`. Each record follows from its actor and time, so a reader can
 * tell a torn one on sight. */

enum { TICK_MS = 50 };

/* The other axes are exact multiples of the first, and stay so through any interpolation. */
static inline bool is_on_a_path(const float position[3]) {
    return position[1] == 2 * position[0] && position[2] == -position[0];
}

/* Paces up and down its own stretch of a line, and now and then jumps. */
static inline struct cd_record record_of(uint32_t actor, uint64_t time_ms) {
    uint64_t bits = digest_word(actor, time_ms);
    uint32_t phase = ((uint32_t)time_ms + actor * 977) % 8192;
    float x = (float)(actor % 256) + (float)(phase < 4096 ? phase : 8192 - phase) / 512;
    uint32_t flags = (bits >> 32 & 0xff ? 0 : CD_TELEPORT) | (uint32_t)(bits >> 40) << 8;
    return (struct cd_record){time_ms, bits, {x, 2 * x, -x}, flags};
}

static inline bool is_whole(uint32_t actor, const struct cd_record *record) {
    struct cd_record expected = record_of(actor, record->time_ms);
    return record->user_data == expected.user_data &&
           (record->flags & ~(uint32_t)CD_KEYFRAME) == expected.flags &&
           record->position[0] == expected.position[0] && is_on_a_path(record->position);
}

/* --- The input of one frame of `history`, and the stream that writes it. */

enum history_scenario { TICK, CONTENDED, EDGE_CASES };

enum { LEAST_LAG_MS = 20, MOST_LAG_MS = 300, LONGEST_ASKED = 8 };

/* How many of each a frame has. */
struct frame_counts {
    size_t batches, records;
    size_t lasts, keyframes, positions, attacks, watchers;
    size_t reads; /* for each reader thread */
};

/* Its arrays follow it. */
struct frame {
    struct frame_counts counts;
    struct cd_bands bands;
    struct cd_span *batches, *lasts;
    struct cd_record *records;
    struct cd_moment *keyframes, *positions;
    struct cd_attack *attacks;
    struct cd_watcher *watchers;
    uint32_t *reads; /* actors; each reader starts at a different one */
};

struct frame_stream {
    enum history_scenario scenario;
    size_t actors, depth;
    const uint32_t *arrival_order;
    struct random random;
    uint64_t now_ms;
    size_t frames; /* written so far */
};

/* No frame has more of anything. */
struct frame_counts largest_frame(const struct frame_stream *stream);
size_t frame_bytes(struct frame_counts counts);

void write_frame(struct frame_stream *stream, struct frame *frame);

/* --- A recording as the frames of `history`. Every unit uploads its position and is rewound once,
 * and the other queries come at the rates of `tick`. A unit that leaves gives its actor to a later
 * one.
 */

struct casting {
    uint32_t actor;
    uint32_t arrival; /* the frame in which this lifetime began */
};

/* One for each row of the recording. Release it with free. */
struct casting *cast_actors(const struct recording *recording);

struct recorded_stream {
    const struct recording *recording;
    const struct casting *cast;
    double frame_ms;
    struct random random;
    struct playhead head;
};

struct frame_counts recorded_counts(size_t units);
void write_recorded_frame(struct recorded_stream *stream, struct frame *frame);

/* A row for each unit of the recording's frame. */
void print_rewinds(const struct recording *recording, size_t index, const struct frame *frame,
                   const struct cd_fix *fixes, FILE *stream);

#endif
