/* The code of a program that is not traced, and its measured share of the time. */
#ifndef HARNESS_PROFILE_UNTRACED_H
#define HARNESS_PROFILE_UNTRACED_H

#include "base/os/profiled_program.h"
#include "profile/code_map.h"
#include "results/profile_results.h"

/* When a sample was taken. */
enum sample_time { IN_UNTRACED_FRAME, IN_TRACED_FRAME, BEFORE_FRAMES, SAMPLE_TIMES };

/* A library, or a function that `cacheduel cc` did not compile. */
struct untraced_part {
    const char *name;
    bool is_library;
    size_t samples[SAMPLE_TIMES];
};

/* Zero is valid. */
struct time_samples {
    uint32_t taken; /* from the channel */
    size_t totals[SAMPLE_TIMES];
    struct hash_map part_by_page;
    LIST_OF(struct untraced_part *) parts;
};

/* Often enough that the program is still there to tell which libraries it has loaded. */
void take_samples(struct time_samples *samples, const struct profiled_program *program,
                  struct code_map *code);
void time_samples_free(struct time_samples *samples);

struct untraced_code describe_untraced_code(const struct time_samples *samples,
                                            const struct code_map *code, bool has_frames,
                                            struct arena *arena);

#endif
