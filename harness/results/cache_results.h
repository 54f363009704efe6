/* What explains a time: an entry's simulated misses, the model behind them, the measured speed of
 * each level, and the limit that follows. Counts are for each frame unless the name says otherwise.
 */
#ifndef HARNESS_RESULTS_CACHE_RESULTS_H
#define HARNESS_RESULTS_CACHE_RESULTS_H

#include "base/arena.h"

#include <stdbool.h>

struct modelled_cache {
    const char *name;
    size_t bytes, sets, ways, line_bytes;
    bool assumed;
    const char *unknown;
};

struct modelled_tlb {
    size_t entries, ways, page_bytes;
    bool assumed;
    const char *unknown;
};

struct cache_model {
    LIST_OF(struct modelled_cache) levels;
    struct modelled_tlb tlb;
    const char *unknown;
};

struct level_misses {
    const char *name;
    double misses_per_frame, misses_per_item;
    double streamed, scattered;
    double software_prefetched, chained; /* parts of the scattered */
    double compulsory, capacity, conflict;
    const char *unknown;
};

struct tlb_misses {
    double misses_per_frame, misses_per_item;
    const char *unknown;
};

struct miss_curve {
    index_list bytes;
    number_list misses_per_frame;
    const char *unknown;
};

struct phase_misses {
    const char *name;
    double accesses_per_frame;
    number_list misses_per_frame; /* by level */
    const char *unknown;
};

struct call_site {
    const char *file;
    size_t line;
    const char *source_digest, *text;
    const char *unknown;
};

struct line_misses {
    const char *file;
    size_t line;
    const char *source_digest; /* of the file as it was built, if that is known */
    const char *text;          /* of the line; never saved */
    const char *function;
    struct call_site inlined_at;
    number_list misses_per_frame; /* by level */
    const char *unknown;
};

struct pictured_phase {
    const char *name;
    double from, until;
    const char *unknown;
};

struct memory_picture {
    size_t bytes;
    text_list bands, close_up;
    LIST_OF(struct pictured_phase) phases;
    const char *unknown;
};

struct cache_unmeasured {
    const char *lines, *picture, *instructions, *library_share;
    const char *unknown;
};

struct cache_result {
    bool simulated, partial, repeatable;
    text_list unseen;
    size_t frames, warm_up_frames;
    double accesses_per_frame;
    double instructions_per_frame, mispredictions_per_frame, atomics_per_frame;
    double library_share; /* of its time, as measured */
    const char *library;  /* that has most of that, if the share is notable */
    LIST_OF(struct level_misses) levels;
    struct tlb_misses tlb;
    double fetched_bytes_per_frame, line_utilization, written_share, touched_bytes_per_frame;
    size_t working_set_bytes;
    struct miss_curve curve;
    LIST_OF(struct phase_misses) phases;
    LIST_OF(struct line_misses) lines; /* with NULL items if the code has no line tables */
    const struct memory_picture *picture;
    struct cache_unmeasured unmeasured;
    const char *unknown;
};

struct probe_point {
    size_t bytes;
    const char *level;
    double latency_ns, read_gb_per_s, read_write_gb_per_s;
    const char *unknown;
};

struct probe_result {
    const char *isa;
    LIST_OF(struct probe_point) points;
    const char *unknown;
};

struct bandwidth_limit {
    const char *level;
    double bytes_per_frame, gb_per_s, probed_gb_per_s, share;
    const char *unknown;
};

#endif
