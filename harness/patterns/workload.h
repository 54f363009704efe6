/* What the harness knows of a pattern: its names, and how to make, play and observe its frames. */
#ifndef HARNESS_PATTERNS_WORKLOAD_H
#define HARNESS_PATTERNS_WORKLOAD_H

#include "base/failure.h"
#include "base/limits.h"
#include "patterns/observer.h"
#include "variant.h"

#include <stdio.h>

struct recording;
struct struct_result;

enum { PARAMETER_LIMIT = 14, MOST_ITEMS = 1000000000 };

enum parameter_type { PARAMETER_REAL, PARAMETER_INTEGER, PARAMETER_CHOICE };

struct parameter {
    const char *name;
    const char *summary;
    enum parameter_type type;
    double default_value; /* of a choice, its index */
    double least, most;
    const char *const *choices; /* ends with NULL */
    double corners[2];          /* awkward values that `check` tries; it tries every choice */
    bool shapes_input;          /* so a recording leaves it no effect */
    bool needs_recording;
    bool counts_threads;
    size_t adds_item_bytes; /* for each unit above the default */
};

/* Above 1, the harness starts that many OpenMP threads, pins them, and times by the wall clock. */
#define THREADS_PARAMETER                                                                          \
    {                                                                                              \
        "threads", "threads, each pinned to a core of its own", PARAMETER_INTEGER,                 \
            .default_value = 1, .least = 1, .most = THREAD_LIMIT, .corners = {1, 2},               \
            .counts_threads = true                                                                 \
    }

struct scenario {
    const char *name;
    const char *summary;
    /* A sample is a multiple of this many frames, so that work put off to a later frame is paid
     * for in every sample. 0 means 1. */
    unsigned cycle;
    /* The quick preset gives it a size in every cache and one past them, and the others only a size
     * in the first cache and one in the last. */
    bool headline;
    /* A random stream of awkward operations, which is verified and never timed. */
    bool edge_cases;
    /* Its cure gains in some phases and loses in others, so they are timed too. */
    bool times_phases;
    /* Elsewhere `threads` has no effect, and is neither swept nor recorded. */
    bool threaded;
    /* The contract asks for thread safety, and only this scenario tests it. */
    bool checks_thread_safety;
    /* A parameter whose default is different here. */
    const char *changed_parameter;
    double changed_default;
};

/* A parameter that the presets vary, at one size. If the quick one does, it is a telling one, and
 * the full preset varies it at a size in every cache level. */
struct preset_sweep {
    const char *scenario, *parameter;
    const char *quick, *full; /* values as given to --set, or NULL; the full preset takes both */
};

/* All that decides the input of a duel. */
struct trial {
    const struct workload *workload;
    const struct scenario *scenario;
    size_t n;
    uint64_t seed;
    double values[PARAMETER_LIMIT]; /* the workload's parameters in order, then the common ones */
    const struct recording *recording; /* or NULL */
};

/* Follows a frame, for the cache analysis or the times of its phases. */
struct trace_hooks {
    void (*begin_phase)(void *context, const char *name);
    void (*touch)(void *context, const void *start, size_t bytes);
    void *context;
};

/* What a case of a user's duel tells the harness. */
struct case_report {
    /* Skips or fails the entry, from within the case's own code. It does not return. */
    void (*stop)(const char *why, bool is_failure);
    bool lacks_state; /* its `create` returned NULL */
    bool asked_for_threads;
};

/* What one variant plays on. It outlives the run. */
struct workload_context {
    const struct trial *trial;
    const void *world;
    const struct cd_variant *variant;
    const struct cd_allocator *allocator;
    /* Shared by rivals, so that none gets better-placed input. Valid from one `prepare` until
     * its frames have been played and observed. */
    struct buffer *input, *output;
    struct buffer *exported;
    /* A step that fails for a reason other than memory sets one of these. */
    struct failure *refusal;         /* the input is beyond a limit */
    struct failure *fault;           /* the variant is wrong */
    const struct trace_hooks *hooks; /* or NULL */
    struct case_report *report;      /* for a user's duel */
};

/* In `play`, before each part of a frame.  */
static inline void begin_phase(const struct workload_context *context, const char *name) {
    if (context->hooks) {
        context->hooks->begin_phase(context->hooks->context, name);
    }
}

/* In `play`, for memory that the workload itself goes through. */
static inline void note_touch(const struct workload_context *context, const void *start,
                              size_t bytes) {
    if (context->hooks) {
        context->hooks->touch(context->hooks->context, start, bytes);
    }
}

enum { WORKLOAD_WARNING_LIMIT = 2 };

/* The values of n that a pattern can take. Zero allows any. */
struct size_range {
    size_t least, most, multiple;
};

/* A user's cases take about factor × n^exponent bytes: n may be the side of a map. */
struct memory_growth {
    double factor, exponent; /* 0 if they take no more as n grows */
    size_t largest_size;     /* at which they are known to work, or 0 if no limit was met */
};

struct workload {
    const char *name;
    const char *summary;
    const char *question; /* that a user comes with, in a sentence */
    /* The variants that show its lesson: the way that code is first written, and the textbook's
     * answer to it. These three may be NULL. */
    const char *plain, *cure;
    /* The parameter, or n, along which the cure may stop paying, and the value at which that is
     * most likely. The presets narrow it down. It may be NULL. */
    const char *threshold;
    double threshold_limit;
    const char *item, *items;
    const struct parameter *parameters;
    size_t parameter_count;
    const struct scenario *scenarios;
    size_t scenario_count;
    const struct preset_sweep *sweeps;
    size_t sweep_count;
    size_t item_bytes;         /* the working set of a compact variant, for choosing sizes */
    size_t harness_bytes;      /* for each item, what the world and the buffers take */
    size_t run_bytes;          /* for each item, what a run takes beside the variant's state */
    size_t landmark_n;         /* a size that the presets always include, or 0 */
    const char *replay_header; /* NULL if it takes no recording */

    bool cost_is_unknown; /* of an item: its memory is surveyed, and its time may be anything */
    bool lacks_reference; /* no variant is known to be right, or bound to give answers */
    /* They may use malloc, globals, threads and phases as they like, as parts of a program do. */
    bool variants_are_unconfined;
    const char *file;                        /* that has the first variant, without its folder */
    const struct struct_result *user_struct; /* if the variants are its layouts */
    struct size_range sizes;
    struct memory_growth growth; /* in place of `item_bytes`, if the cost is unknown */

    /* Why the variant cannot play the scenario, or NULL. May itself be NULL. */
    const char *(*exclusion)(const struct cd_variant *variant, const struct scenario *scenario);

    /* Refuses a recording that the pattern could take in two ways. May be NULL. */
    bool (*check_recording)(const struct trial *trial, struct failure *failure);
    /* Words what is doubtful about the recording, in warnings that start empty. May be NULL. */
    void (*warn_of_recording)(const struct trial *trial,
                              struct sentence warnings[WORKLOAD_WARNING_LIMIT]);

    /* Whether the variant puts more than one thread to work. NULL means that all do. */
    bool (*uses_workers)(const struct cd_variant *variant);

    /* How many frames lead from `open` to the steady state. They count as part of creating the
     * variant. NULL means none. */
    size_t (*settling_frames)(const struct trial *trial);

    /* The starting input, which all runs read and none changes. */
    void *(*make_world)(const struct trial *trial);
    void (*free_world)(void *world);

    /* Creates the variant's state and an input stream of its own. NULL on failure. */
    void *(*open)(const struct workload_context *context);
    /* Untimed. Makes the input of up to `wanted` frames and returns for how many, or 0 on failure.
     * The stream must not depend on how it is cut into calls. */
    size_t (*prepare)(void *run, size_t wanted);
    /* Timed. Plays some of the prepared frames. */
    bool (*play)(void *run, size_t frames);
    /* Reports the last frame's answers and the state after it. */
    void (*observe)(void *run, struct observer *observer);
    /* Writes the last frame's answers as CSV rows. */
    void (*replay)(void *run, FILE *stream);
    void (*close)(void *run);
};

/* Room for a variant to export into, spoiled so that what it leaves unwritten cannot pass. */
static inline void *export_space(const struct workload_context *context, size_t count,
                                 size_t size) {
    return memset(buffer_reserve(context->exported, count, size), 0xa5, count * size);
}

#endif
