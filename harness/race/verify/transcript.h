/* What one variant did in the verified frames of a trial: a digest of each, and what it took. */
#ifndef HARNESS_RACE_VERIFY_TRANSCRIPT_H
#define HARNESS_RACE_VERIFY_TRANSCRIPT_H

#include "race/duel.h"

/* Unless more are asked for. */
enum { MOST_VERIFIED_FRAMES = 48 };

struct transcript_reply {
    struct supervision supervision;
    uint64_t digest;
    size_t tally;
    struct word tallied;
    struct word nan_answer; /* one that held no number in any frame, or empty */
    struct resource_usage usage;
    double last_frame_seconds;
    size_t frames_observed;
    uint64_t frame_digests[];
};

struct transcript {
    struct reason reason;
    size_t frames; /* that were observed, which is all unless there is a reason */
    const uint64_t *frame_digests;
    const struct transcript_reply *reply; /* NULL unless the reason is REASON_NONE */
};

/* Plays each variant in a child process, several at once. */
void record_transcripts(const struct duel *duel, const struct variant_list *variants,
                        struct transcript *transcripts, struct arena *arena);
struct transcript record_transcript(const struct duel *duel, const struct cd_variant *variant,
                                    struct arena *arena);

/* Among the frames that both observed. False if there is none. */
bool find_differing_frame(const struct transcript *a, const struct transcript *b, size_t *frame);

/* How many of the duel's variants may be played at once, where none is timed. */
size_t processes_side_by_side(const struct duel *duel);

#endif
