/* Carries the accesses of traced code from its tap to the cache model. It knows memory only as the
 * blocks that it is told of, so it can follow any code, in the process that runs that code. */
#ifndef HARNESS_CACHE_TRACER_H
#define HARNESS_CACHE_TRACER_H

#include "cache/model.h"

enum { UNSEEN_LIMIT = 4 };

/* All that is found out. It holds no pointers. */
struct trace_summary {
    struct miss_totals totals;
    size_t warm_up_frames;
    uint64_t counted_accesses;                     /* since tracer_start_counting_accesses */
    uint64_t last_frame_visits, last_frame_writes; /* lines */
    bool touched_strays;                           /* memory that was never declared */
    char unseen[UNSEEN_LIMIT][128];                /* library code whose accesses are left out */
    size_t unseen_count;
};

enum tracer_limit {
    TRACER_TOO_MANY_ACCESSES, /* for tracer_start_counting_accesses */
    TRACER_TOO_MANY_LINES,
    TRACER_TOO_MANY_BLOCKS, /* more than BLOCK_LIMIT */
};

/* It ignores accesses until it is told otherwise, and is never freed. `give_up` must not return. */
struct tracer *tracer_create(struct tap *tap, struct trace_summary *summary,
                             void (*give_up)(enum tracer_limit limit));

/* From now on, the accesses come from there. */
void tracer_change_tap(struct tracer *tracer, struct tap *tap);

/* Tells it of a block of memory, which then keeps its shape in the model. */
void tracer_declare(struct tracer *tracer, const void *start, size_t bytes);

/* Whether the tracer itself is at work, so that what is allocated now is its own. */
bool tracer_is_busy(const struct tracer *tracer);

/* Counts the accesses between these two calls, and simulates none. */
void tracer_start_counting_accesses(struct tracer *tracer, uint64_t most);
uint64_t tracer_stop_counting_accesses(struct tracer *tracer);

/* Before any of what follows. */
void tracer_start_model(struct tracer *tracer, const struct geometry *geometry);

/* Between frames: what is done to a declared range by code that is not traced. */
void tracer_place(struct tracer *tracer, const void *start, size_t bytes, enum placing placing);
/* Between frames: what came before was the warm-up. */
void tracer_end_warm_up(struct tracer *tracer);
/* Before the last frame: adds a declared range to its picture, which shows stray memory too. */
void tracer_add_to_picture(struct tracer *tracer, const void *start, size_t bytes);

/* Ending the last frame completes the summary. */
void tracer_begin_frame(struct tracer *tracer, bool last);
void tracer_end_frame(struct tracer *tracer);
/* Does nothing outside a frame. */
void tracer_begin_phase(struct tracer *tracer, const char *name);

/* Whether the last frame is under way, in which writes are counted. */
bool tracer_counts_writes(const struct tracer *tracer);
/* Adds a range to those whose lines are compared before and after. */
void tracer_watch(struct tracer *tracer, const void *start, size_t bytes);
void tracer_unwatch_all(struct tracer *tracer);
/* Counts as written the watched lines that have changed since they were last compared. */
void tracer_count_writes(struct tracer *tracer);

#endif
