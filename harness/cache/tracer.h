/* Carries the stream of a traced module to a study of its frames. It knows memory only as the
 * blocks that it is told of, so it can follow any code, in the process that runs that code. */
#ifndef HARNESS_CACHE_TRACER_H
#define HARNESS_CACHE_TRACER_H

#include "base/os/module.h"
#include "cache/frame_study.h"

/* All that is found out. It holds no pointers. */
struct trace_summary {
    struct miss_totals totals;
    size_t warm_up_frames;
    struct instruction_counts counts; /* over the counted frames */
    uint64_t counted_accesses;        /* since tracer_start_counting_accesses */
    bool touched_strays;              /* memory that was never declared */
};

enum tracer_limit {
    TRACER_TOO_MANY_ACCESSES, /* for tracer_start_counting_accesses */
    TRACER_TOO_MANY_LINES,
    TRACER_TOO_MANY_BLOCKS, /* more than BLOCK_LIMIT */
};

/* It ignores accesses until it is told otherwise, and is never freed. `give_up` must not return. */
struct tracer *tracer_create(const struct module *module, struct trace_summary *summary,
                             void (*give_up)(enum tracer_limit limit));

/* From now on, the accesses come from there. */
void tracer_change_module(struct tracer *tracer, const struct module *module);

/* Tells it of a block of memory, which then keeps its shape in the model. */
void tracer_declare(struct tracer *tracer, const void *start, size_t bytes);

/* Code that is not traced reads a range, on behalf of the instruction at `code`. */
void tracer_note_read(struct tracer *tracer, const void *start, size_t bytes, const void *code);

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

#endif
