/* What `profile` has found out about a user's program. docs/results.md says what each field means.
 * All of it is simulated, but for times. Counts are for each frame, or for the whole run if it has
 * no frames. */
#ifndef HARNESS_RESULTS_PROFILE_RESULTS_H
#define HARNESS_RESULTS_PROFILE_RESULTS_H

#include "results/cache_results.h"

/* In nanoseconds. */
struct miss_cost {
    double streamed;  /* by the hardware or the code's own prefetches */
    double scattered; /* which overlap as far as the processor can look ahead */
    double chained, coherence;
};

struct traffic {
    double accesses;
    number_list misses, scattered;   /* by level */
    number_list prefetched, chained; /* parts of the scattered */
    double coherence_misses, tlb_misses;
    double line_use;
    size_t working_set_bytes;
    struct miss_cost cost; /* never saved */
};

struct level_total {
    const char *name;
    double misses, scattered;
    const char *unknown;
};

/* A function, a symbol, a zone or a line. */
struct code_row {
    struct traffic traffic;
    const char *name, *file;
    size_t line;
    const char *source_digest; /* of a line's file as it was built, if that is known */
    double time_share;         /* measured; of a function or a line */
    const char *unknown;
};

typedef LIST_OF(struct code_row) code_row_list;

enum memory_kind { MEMORY_UNKNOWN, MEMORY_HEAP, MEMORY_GLOBAL, MEMORY_STATIC, MEMORY_STACK };

struct source_line {
    const char *function, *file;
    size_t line;
    const char *unknown;
};

/* A line of a function, with all that it calls. The rows after it with a greater depth are those
 * calls. Accesses and line use are not known. */
struct call_row {
    struct traffic traffic;
    struct source_line place;
    size_t depth;
    bool is_inlined;
    bool is_helper; /* in the other lists, it counts for its caller */
    const char *unknown;
};

typedef LIST_OF(struct call_row) call_row_list;

struct allocation_row {
    struct traffic traffic;
    const char *name;
    enum memory_kind kind;
    const char *type;
    size_t blocks, bytes; /* at most, at one time */
    struct source_line site, hottest;
    double type_share; /* of the accesses, since other types may share the memory */
    const char *unknown;
};

struct profiled_field {
    const char *name, *type, *numbers;
    size_t offset, bytes;
    double accesses, writes; /* NAN if it is counted as a type of its own */
    number_list misses;
    double fetched_bytes, unused_bytes;
    const char *unknown;
    text_list parts; /* how code names its first few numbers; the file does not hold them */
};

struct field_accesses {
    const char *name;
    double reads, writes;
    const char *unknown;
};

/* What one function does with a type. */
struct type_use {
    struct traffic traffic;
    const char *function;
    size_t used_bytes;
    LIST_OF(struct field_accesses) fields;
    const char *unknown;
};

struct type_row {
    struct traffic traffic;
    const char *name;
    size_t bytes;
    size_t items, arrays; /* at most, at one time */
    const char *base;     /* the class whose row includes this one, or NULL */
    LIST_OF(struct profiled_field) fields;
    LIST_OF(struct type_use) uses;
    const char *unknown;
};

struct shared_access {
    size_t thread;
    const char *data, *type, *field;
    size_t offset; /* in the cache line */
    struct source_line place;
    bool writes;
    double misses; /* that it had or caused */
    const char *unknown;
};

enum sharing_kind { SHARING_UNKNOWN, SHARING_FALSE, SHARING_TRUE };

struct sharing_row {
    enum sharing_kind kind;
    double misses, cache_lines;
    double cost; /* never saved */
    LIST_OF(struct shared_access) accesses;
    const char *unknown;
};

enum cure_kind {
    CURE_UNKNOWN,
    CURE_SWAP_LOOPS,
    CURE_PAD_ROWS,
    CURE_REORDER,
    CURE_SPLIT,
    CURE_KEEP_OUT_OF_LINE,
    CURE_POOL,
    CURE_PREFETCH,
    CURE_HUGE_PAGES,
    CURE_PAD_APART,
    CURE_COPY_FOR_EACH_THREAD,
};

enum miss_kind { L1_MISSES, UNFORESEEN_MISSES, PAGE_MISSES, SHARING_MISSES, MISS_KIND_COUNT };

/* Those that it is meant to remove. */
static inline enum miss_kind misses_of_cure(enum cure_kind cure) {
    return cure >= CURE_PAD_APART    ? SHARING_MISSES
           : cure == CURE_HUGE_PAGES ? PAGE_MISSES
           : cure == CURE_PREFETCH   ? UNFORESEEN_MISSES
                                     : L1_MISSES;
}

/* A finding must be able to save this share of the time. */
#define LEAST_GAIN 0.03

/* A cure that was replayed, and was the best for its data. */
struct finding_row {
    enum cure_kind cure;
    const char *type, *allocation;
    struct source_line place;
    text_list members;
    size_t bytes, new_bytes;
    double misses, misses_after;
    double most_gain;
    const char *unknown;
};

struct source_excerpt {
    const char *file;
    size_t first_line;
    text_list lines;
    const char *unknown;
};

struct time_share {
    const char *name;
    double share;
    const char *unknown;
};

struct untraced_code {
    text_list libraries, functions; /* of the second, only the first few */
    size_t function_count;
    bool constants; /* which the tracer of cacheduel 1 missed with GCC */
    double time_share;
    LIST_OF(struct time_share) parts;
    size_t samples;
    bool was_tracing;       /* as they were taken, so that the shares are too low */
    const char *unmeasured; /* why there is no share */
    const char *unknown;
};

struct frame_window {
    size_t first, last;
    const char *unknown;
};

/* Lists of one length. A frame has times if it was not traced, and misses if it was counted. */
struct frame_series {
    index_list frames;
    number_list seconds, cpu_seconds;
    number_list misses, miss_seconds; /* of the first level; and the estimated time of all misses */
    const char *unknown;
};

/* Of the frames that were not traced. */
struct measured_time {
    double seconds, cpu_seconds; /* medians */
    size_t frames, samples;
    double memory_share; /* the estimated time of the misses, over the CPU time */
    double most_memory_share;
    double traced_seconds; /* the CPU time that a traced frame would take */
    double extra_seconds;  /* the estimated part of that, which only those frames have; or NAN */
    const char *unmeasured;
    const char *unknown;
};

enum { NO_EXIT_STATUS = -1 };

/* Each list has the most costly first. */
struct profile_result {
    const char *program;
    int exit_status;
    const char *signal;
    const char *unfinished; /* why there is no exit status */
    size_t frames, first_frame, threads;
    LIST_OF(struct frame_window) windows; /* of the counted frames */
    struct frame_series series;
    struct measured_time time;
    text_list thread_names; /* by number */
    const struct cache_model *cache_model;
    struct traffic traffic;
    LIST_OF(struct level_total) levels;
    double untyped_share;
    struct untraced_code untraced;
    code_row_list functions, symbols, lines, zones;
    call_row_list calls;
    LIST_OF(struct allocation_row) allocations;
    LIST_OF(struct type_row) types;
    LIST_OF(struct sharing_row) sharing;
    LIST_OF(struct finding_row) findings;
    size_t replayed_accesses;
    LIST_OF(struct source_excerpt) sources; /* never saved */
    struct profile_result *worst_frame;     /* the one with the most misses, if it stands out */
    const char *unknown;
};

/* 0 if the list has none for that level. */
static inline double count_at(const number_list *by_level, size_t level) {
    return level < by_level->count && by_level->items[level] > 0 ? by_level->items[level] : 0;
}

/* Those of the first level that neither the processor nor the code has prefetched. */
static inline double unforeseen_misses(const struct traffic *traffic) {
    return count_at(&traffic->scattered, 0) - count_at(&traffic->prefetched, 0);
}

static inline double misses_of_kind(const struct traffic *traffic, enum miss_kind kind) {
    return kind == PAGE_MISSES      ? traffic->tlb_misses
           : kind == SHARING_MISSES ? traffic->coherence_misses
           : kind == L1_MISSES      ? count_at(&traffic->misses, 0)
                                    : unforeseen_misses(traffic);
}

#endif
