/* Where a program spends its time, as measured: in which of its lines, or in code that is not
 * traced. */
#ifndef HARNESS_PROFILE_TIME_SAMPLES_H
#define HARNESS_PROFILE_TIME_SAMPLES_H

#include "base/os/profiled_program.h"
#include "profile/tallies.h"

enum { LEAST_SAMPLES = 20 };

/* When a sample was taken. */
enum sample_time { IN_UNTRACED_FRAME, IN_TRACED_FRAME, BEFORE_FRAMES, SAMPLE_TIMES };

/* A library, or a function that `cacheduel cc` did not compile. */
struct untraced_part {
    const char *name;
    bool is_library;
    size_t samples[SAMPLE_TIMES];
};

struct sampled_place {
    const struct code_place *place;
    size_t samples;
    double share;
};

/* Zero is valid. */
struct sampled_code {
    struct hash_map by_key;
    LIST_OF(struct sampled_place *) places;
};

/* Zero is valid. */
struct time_samples {
    uint32_t taken; /* from the channel */
    size_t totals[SAMPLE_TIMES];
    struct hash_map part_by_page;
    LIST_OF(struct untraced_part *) parts;
    struct sampled_code traced; /* in frames that were not traced */
};

/* Often enough that the program is still there to tell which libraries it has loaded. */
void take_samples(struct time_samples *samples, const struct profiled_program *program,
                  struct code_map *code);
void time_samples_free(struct time_samples *samples);

/* By key_of_place. The caller frees the map. */
struct sampled_code gather_samples(const struct time_samples *samples, enum group_kind kind,
                                   struct arena *arena);

/* Of the frames that were not traced. */
double share_of_c_library(const struct time_samples *samples);

struct untraced_code describe_untraced_code(const struct time_samples *samples,
                                            const struct code_map *code, bool has_frames,
                                            struct arena *arena);

#endif
